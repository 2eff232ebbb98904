// A double as the sum of two floats. `high` is the float nearest to that sum, so each number has
// one form. A zero, an infinity or a NaN is all in `high`.
#pragma once

#include "builtins/source/product_error.hpp"

namespace kiln::builtins::pairs {

/// Not a DoubleWord, whose arithmetic takes short cuts that only the builtins' own uses allow.
struct Pair {
  float high;
  float low;
};

inline bool is_normal(float x) { return (bits_of(x) << 1 >> 24) - 1 < 254; }

/// The sum of two floats, the first not the smaller. If that is out of range or came from an
/// infinity, `rough` has the result as floats alone would give it.
inline Pair finish(float high, float low, float rough) {
  const DoubleWord<float> sum = ordered_sum(high, low);
  return is_normal(sum.high) ? Pair{sum.high, sum.low} : Pair{rough, 0};
}

inline Pair operator-(Pair a) { return {-a.high, -a.low}; }

/// The low parts are added exactly too, so the error stays relative when the high ones cancel.
inline Pair operator+(Pair a, Pair b) {
  const DoubleWord<float> highs = exact_sum(a.high, b.high);
  const DoubleWord<float> lows = exact_sum(a.low, b.low);
  const DoubleWord<float> most = ordered_sum(highs.high, highs.low + lows.high);
  return finish(most.high, most.low + lows.low, highs.high);
}

inline Pair operator-(Pair a, Pair b) { return a + -b; }

inline Pair operator*(Pair a, Pair b) {
  const float product = a.high * b.high;
  const float across = a.high * b.low + a.low * b.high;
  return finish(product, product_error(a.high, b.high, product) + across, product);
}

/// a - b * c, where that product is nearly `a`.
inline float left_over(Pair a, Pair b, float c) {
  const float product = b.high * c;
  return a.high - product - product_error(b.high, c, product) + a.low - b.low * c;
}

inline Pair operator/(Pair a, Pair b) {
  const float quotient = a.high / b.high;
  return finish(quotient, left_over(a, b, quotient) / b.high, quotient);
}

inline bool operator<(Pair a, Pair b) { return a.high == b.high ? a.low < b.low : a.high < b.high; }

}  // namespace kiln::builtins::pairs
