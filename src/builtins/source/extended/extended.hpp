// The number type behind <cmath> where doubles are emulated, and so also with reproducible maths.
//
// A step of IEEE arithmetic in integers is long, mostly because it rounds and has special cases,
// and shader compilers inline every one. This type has neither, and eleven more bits, so each step
// is short and plain formulas are accurate enough. Nothing here loops: some drivers ration
// iterations.
#pragma once

#include <array>
#include <numbers>
#include <utility>

#include "builtins/source/soft_float.hpp"

namespace kiln::builtins::extended {

using std::uint32_t;
using std::uint64_t;

/// significand * 2^(exponent - 63), with the significand's first bit set. Zero and infinity are
/// just numbers far beyond a double's range. Each operation is off by a few units in the last
/// place.
struct Extended {
  uint64_t significand;
  int exponent;
  uint32_t sign;  ///< 1 if negative.
};

inline constexpr uint64_t first_bit = uint64_t{1} << 63;
inline constexpr int far_exponent = 20'000;

consteval Extended constant(long double x) {
  if (x == 0) return {first_bit, -far_exponent, 0};
  const uint32_t sign = x < 0 ? 1 : 0;
  int exponent = 63;
  for (x = x < 0 ? -x : x; x < 0x1p63L; --exponent) x *= 2;
  return {static_cast<uint64_t>(x), exponent, sign};
}

inline constexpr Extended zero = constant(0);
inline constexpr Extended half = constant(0.5);
inline constexpr Extended one = constant(1);
inline constexpr Extended two = constant(2);
inline constexpr Extended pi = constant(std::numbers::pi_v<long double>);

/// magnitude * 2^(exponent - 63).
inline Extended normalized(uint64_t magnitude, int exponent, uint32_t sign) {
  const int zeros = __builtin_clzll(magnitude | 1);
  return magnitude == 0 ? zero : Extended{magnitude << zeros, exponent - zeros, sign};
}

/// A NaN counts as infinite.
Extended widen(double x);
double narrow(Extended x);

inline Extended widen(int n) {
  const auto bits = static_cast<uint32_t>(n);
  return normalized(uint64_t{n < 0 ? 0 - bits : bits} << 32, 31, bits >> 31);
}

/// For a magnitude below 2^30.
inline int nearest_int(Extended x) {
  const auto halves = static_cast<uint32_t>(x.significand >> 32) >> std::min(30 - x.exponent, 31);
  const int size = x.exponent < -1 ? 0 : static_cast<int>((halves + 1) / 2);
  return x.sign != 0 ? -size : size;
}

inline Extended with_sign(uint32_t sign, Extended x) { return {x.significand, x.exponent, sign}; }
inline Extended size_of(Extended x) { return with_sign(0, x); }
inline Extended operator-(Extended x) { return with_sign(x.sign ^ 1, x); }

/// x * 2^n.
inline Extended scaled(Extended x, int n) { return {x.significand, x.exponent + n, x.sign}; }

/// The leading bits of `x`. A product is exact if its factors have at most 64 bits between them,
/// and one of them at most 32.
inline Extended leading(int bits, Extended x) {
  return {x.significand & ~(~uint64_t{0} >> bits), x.exponent, x.sign};
}

inline bool is_smaller(Extended a, Extended b) {
  return a.exponent == b.exponent ? a.significand < b.significand : a.exponent < b.exponent;
}

/// A sum that is exactly zero is positive.
Extended operator+(Extended a, Extended b);
Extended operator*(Extended a, Extended b);
Extended reciprocal(Extended x);
Extended square_root(Extended x);
inline Extended operator-(Extended a, Extended b) { return a + -b; }
inline Extended operator/(Extended a, Extended b) { return a * reciprocal(b); }

/// The upper half of a product, less up to two units.
uint64_t rough_high_product(uint64_t a, uint64_t b);

/// x >> count, or zero if the count is out of range.
inline uint64_t shifted_down(uint64_t x, int count) {
  return static_cast<uint32_t>(count) < 64 ? x >> count : 0;
}

/// The sum of coefficient(k) * t^k for k below `Terms`, in fixed point. The coefficients are
/// positive multiples of 2^-63, given as those multiples, and the terms shrink. The sum is below 2.
template <int Terms>
[[gnu::always_inline]] inline Extended series(Extended t, auto coefficient) {
  const uint64_t fraction = shifted_down(t.significand, -1 - t.exponent);
  uint64_t sum = coefficient(Terms - 1);
  const auto step = [&](int k) {
    const uint64_t rest = rough_high_product(sum, fraction);
    sum = coefficient(k) + (t.sign != 0 ? 0 - rest : rest);
  };
  [&]<int... Steps>(std::integer_sequence<int, Steps...>) {
    (step(Terms - 2 - Steps), ...);
  }(std::make_integer_sequence<int, Terms - 1>{});
  return normalized(sum, 0, 0);
}

/// The first coefficients that a formula gives, as `series` takes them.
template <int Terms>
consteval std::array<uint64_t, Terms> coefficients(auto formula) {
  std::array<uint64_t, Terms> all{};
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative, and lround is not constexpr
  for (int k = 0; k < Terms; ++k) all[k] = static_cast<uint64_t>(formula(k) * 0x1p63L + 0.5L);
  return all;
}

template <int Terms, auto Formula>
[[gnu::always_inline]] inline Extended series(Extended t) {
  static constexpr auto table = coefficients<Terms>(Formula);
  return series<Terms>(t, [](int k) { return table[k]; });
}

constexpr long double inverse_factorial(int k) { return k == 0 ? 1 : inverse_factorial(k - 1) / k; }
constexpr long double inverse_odd(int k) { return 1.0L / (2 * k + 1); }

/// A sum with more digits than one Extended has. A call would pass anything so large through
/// memory, so the functions that take or give such types are inlined.
struct Split {
  Extended head;
  Extended tail;
};

/// e^(head + tail). The head is exact, and the tail is much smaller or below 1.
Extended exponential(Extended head, Extended tail);
Extended logarithm(Extended x);
/// The same with a head of ten bits, so that its product with a double is exact.
Split split_logarithm(Extended x);

/// sin(angle + quarters * pi / 2), for an angle of at most pi / 4.
Extended sine(Extended angle, uint32_t quarters);

/// The double nearest to a function's result, or NaN if `x` is NaN or outside its domain.
inline double finish(double x, Extended result, bool is_outside = false) {
  return is_outside || soft::is_nan_bits(bits_of(x)) ? not_a_number<double> : narrow(result);
}

}  // namespace kiln::builtins::extended
