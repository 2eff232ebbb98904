// The rounding error of a product, without fma.
#pragma once

#include "builtins/source/double_word.hpp"

namespace kiln::builtins {

/// `x` as two numbers so short that a product of any two such is exact.
inline DoubleWord<float> short_halves(float x) {
  const auto high = std::bit_cast<float>(bits_of(x) & 0xFFFF'F000);
  return {high, x - high};
}

/// An odd number of digits splits evenly only by rounding, which lets the low half have a sign.
inline DoubleWord<double> short_halves(double x) {
  constexpr std::uint64_t unit = std::uint64_t{1} << 27;
  const auto high = std::bit_cast<double>((bits_of(x) + unit / 2) & (0 - unit));
  return {high, x - high};
}

/// a * b - product by Dekker's method, which is exact unless it overflows or underflows.
template <class Float>
Float product_error(Float a, Float b, Float product) {
  const DoubleWord<Float> x = short_halves(a);
  const DoubleWord<Float> y = short_halves(b);
  return x.low * y.low + (x.low * y.high + (x.high * y.low + (x.high * y.high - product)));
}

}  // namespace kiln::builtins
