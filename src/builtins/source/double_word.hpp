// Numbers held as the sum of two floats, for the steps that need more digits than the result has.
// They keep float's builtins free of doubles, which many devices lack or run slowly.
#pragma once

#include <numbers>

#include "builtins/source/builtin.hpp"

namespace kiln::builtins {

template <class Float>
struct DoubleWord {
  Float high;
  Float low = 0;  ///< About half a unit in the last place of `high`, at most.
};

template <class Float>
consteval DoubleWord<Float> double_word(double high, double low) {
  return {static_cast<Float>(high), static_cast<Float>(high - static_cast<Float>(high) + low)};
}

template <class Float>
constexpr auto wide_ln_2 = double_word<Float>(std::numbers::ln2, 0x1.abc9e3b39803fp-56);

template <class Float>
DoubleWord<Float> exact_product(Float a, Float b) {
  const Float high = a * b;
  return {high, fused(a, b, -high)};
}

/// `larger` is zero, or no smaller in magnitude than `smaller`.
template <class Float>
DoubleWord<Float> ordered_sum(Float larger, Float smaller) {
  const Float high = larger + smaller;
  return {high, smaller - (high - larger)};
}

template <class Float>
DoubleWord<Float> exact_sum(Float a, Float b) {
  const Float high = a + b;
  const Float b_part = high - a;
  return {high, (a - (high - b_part)) + (b - b_part)};
}

template <class Float>
DoubleWord<Float> operator-(DoubleWord<Float> a) {
  return {-a.high, -a.low};
}

template <class Float>
DoubleWord<Float> operator+(DoubleWord<Float> a, Float b) {
  const auto [high, low] = exact_sum(a.high, b);
  return ordered_sum(high, low + a.low);
}

template <class Float>
DoubleWord<Float> operator+(DoubleWord<Float> a, DoubleWord<Float> b) {
  const auto [high, low] = exact_sum(a.high, b.high);
  return ordered_sum(high, low + (a.low + b.low));
}

template <class Float>
DoubleWord<Float> operator*(DoubleWord<Float> a, Float b) {
  const auto [high, low] = exact_product(a.high, b);
  return {high, fused(a.low, b, low)};
}

template <class Float>
DoubleWord<Float> operator*(DoubleWord<Float> a, DoubleWord<Float> b) {
  const auto [high, low] = a * b.high;
  return {high, fused(a.high, b.low, low)};
}

/// The sum of Coefficient(k) * x^(k - First), for k from First to Last.
template <auto Coefficient, int First, int Last, class Float>
Float series(Float x) {
  constexpr auto first = static_cast<Float>(Coefficient(First));
  if constexpr (First == Last) {
    return first;
  } else {
    return series<Coefficient, First + 1, Last>(x) * x + first;
  }
}

constexpr double inverse_factorial(int k) { return k == 0 ? 1 : inverse_factorial(k - 1) / k; }
constexpr double twice_inverse_odd(int k) { return 2.0 / (2 * k + 1); }

/// The logarithm of a positive, finite number, with about 11 more bits than a Float has.
template <class Float>
DoubleWord<Float> wide_log(Float x) {
  constexpr int digits = fraction_bits<Float>;
  const bool subnormal = x < std::numeric_limits<Float>::min();
  // This scales a subnormal number with no arithmetic on it, which a shader may not have.
  const Float scaled = std::bit_cast<Float>(bits_of(x) | bits_of(Float{1})) - 1;
  const Bits<Float> bits = bits_of(subnormal ? scaled : x);
  // x = 2^n * m, with m between the square roots of 1/2 and 2.
  const auto n = static_cast<std::make_signed_t<Bits<Float>>>(
                     bits - bits_of(std::numbers::sqrt2_v<Float> / 2)) >>
                 digits;
  const auto m = std::bit_cast<Float>(bits - (static_cast<Bits<Float>>(n) << digits));

  // log m = 2 (s + s^3 / 3 + s^5 / 5 + ...), with s = (m - 1) / (m + 1).
  const DoubleWord<Float> divisor = ordered_sum(Float{1}, m);
  const Float inverse = 1 / divisor.high;
  const Float rough = (m - 1) * inverse;
  const DoubleWord<Float> s{
      rough, fused(-rough, divisor.low, fused(-rough, divisor.high, m - 1)) * inverse};
  const DoubleWord<Float> square = s * s;
  constexpr auto two_thirds = double_word<Float>(2.0 / 3, 0x1.5555555555555p-55);
  const Float rest = square.high * series<twice_inverse_odd, 2, digits / 5 + 2>(square.high);
  const auto whole = static_cast<Float>(static_cast<int>(n) - (subnormal ? bias<Float> - 1 : 0));
  return wide_ln_2<Float> * whole +
         (DoubleWord<Float>{2 * s.high, 2 * s.low} + s * square * (two_thirds + rest));
}

/// factor * e^x, which overflows or vanishes only if the product does. `factor` is between 2^-40
/// and 2^40 in magnitude. With a power of two for it, a result that a Float can hold is exact.
template <class Float>
Float wide_exp(DoubleWord<Float> x, Float factor = 1) {
  constexpr auto limit = static_cast<Float>(1.3 * bias<Float>);
  if (magnitude(x.high) > limit) x = {with_sign_of(x.high, limit)};
  const Float n = __builtin_elementwise_rint(x.high * std::numbers::log2e_v<Float>);
  const Float r = fused(-n, wide_ln_2<Float>.high, x.high);  // Exact.
  const Float r_low = fused(-n, wide_ln_2<Float>.low, x.low);
  const DoubleWord<Float> head = ordered_sum(Float{1}, r);
  const Float tail =
      r * r * series<inverse_factorial, 2, fraction_bits<Float> / 5 + 4>(r) + head.low;
  const Float near_one = head.high + fused(r_low, head.high + tail, tail);
  // Two steps reach the subnormal results, and the largest. A NaN is in `near_one` already.
  const int whole = static_cast<int>(clamp<Float>(n, -2 * limit, 2 * limit));
  return near_one * factor * power_of_two<Float>(whole >> 1) *
         power_of_two<Float>(whole - (whole >> 1));
}

}  // namespace kiln::builtins
