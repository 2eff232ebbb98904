// pow, as e^(y log |x|). The exponential multiplies the logarithm's relative error by up to 88 for
// a float, and 709 for a double, so the logarithm has two words.
//
// The logarithm does not depend on y, so it folds away if x is a constant. If y is one, the tests
// for a whole and an odd exponent do.
#include <numbers>

#include "builtins/source/double_word.hpp"
#include "builtins/source/gpu/gpu.hpp"
#include "builtins/source/power.hpp"

namespace kiln::builtins {
namespace {

template <class Float>
struct Format;

template <>
struct Format<float> {
  /// The first part is short, so its product with an exponent is exact.
  static constexpr DoubleWord<float> ln_2{0x1.62e4p-1F, 0x1.7f7d1cp-20F};
  /// e^t is a normal number if |t| is below the first, and 0 or infinite if it is above the second.
  static constexpr float normal_limit = 86, limit = 105;

  /// (atanh(s) - s) / s^3 less the float nearest to 1/3, from z = s^2, for |s| <= 0.1716.
  static float atanh_tail(float z) {
    return fused_polynomial(z, 0x1.e3086p-4F, 0x1.243866p-3F, 0x1.999a7cp-3F, -0x1.02ad0ep-26F);
  }

  /// (e^r - 1 - r) / r^2, for |r| <= 0.366.
  static float exp_tail(float r) {
    return fused_polynomial(r, 0x1.69f17cp-10F, 0x1.125bf4p-7F, 0x1.5559c6p-5F, 0x1.555462p-3F,
                            0x1.fffffap-2F);
  }

  /// The word that holds the exponent.
  static std::uint32_t top(float x) { return bits_of(x); }
  static float with_top(float, std::uint32_t word) { return std::bit_cast<float>(word); }
  static constexpr int top_fraction_bits = 23;
};

template <>
struct Format<double> {
  static constexpr DoubleWord<double> ln_2{0x1.62e42feep-1, 0x1.a39ef35793c76p-33};
  static constexpr double normal_limit = 707, limit = 747;

  static double atanh_tail(double z) {
    return fused_polynomial(z, 0x1.0f63fp-4, 0x1.0f5cbp-4, 0x1.3b20acb19962dp-4,
                            0x1.745cde2ee05f7p-4, 0x1.c71c7259138f6p-4, 0x1.249249242b2e2p-3,
                            0x1.9999999999ep-3, -0x1.70ffea961ee6cp-57);
  }

  /// For |r| <= 0.347.
  static double exp_tail(double r) {
    return fused_polynomial(r, 0x1.ad93ep-26, 0x1.28ae5p-22, 0x1.71df2p-19, 0x1.a0199917b835bp-16,
                            0x1.a01a0128b9d34p-13, 0x1.6c16c18488f64p-10, 0x1.1111111128ea3p-7,
                            0x1.5555555550696p-5, 0x1.55555555554f1p-3, 0x1.000000000000ap-1);
  }

  static std::uint32_t top(double x) { return high_word(x); }
  static double with_top(double x, std::uint32_t word) { return from_words(word, low_word(x)); }
  static constexpr int top_fraction_bits = 20;
};

template <class Float>
bool is_positive_and_normal(Float x) {
  constexpr std::uint32_t unit = 1U << Format<Float>::top_fraction_bits;
  return Format<Float>::top(x) - unit < 2 * bias<Float> * unit;
}

/// Half of log(|x| * 2^scale), for a normal x. A float's low word is up to 2^-12 of its high one.
template <class Float>
[[gnu::always_inline]] DoubleWord<Float> half_log(Float x, std::int32_t scale) {
  using F = Format<Float>;
  // |x| = 2^n * m, with m between the square roots of 1/2 and 2.
  const std::uint32_t top = F::top(x) & 0x7FFF'FFFF;
  const std::int32_t whole =
      static_cast<std::int32_t>(top - F::top(std::numbers::sqrt2_v<Float> / 2)) >>
      F::top_fraction_bits;
  const Float m = F::with_top(x, top - (static_cast<std::uint32_t>(whole) << F::top_fraction_bits));
  const auto n = static_cast<Float>(whole + scale);

  // Half of log m is atanh((m - 1) / (m + 1)). That quotient is s + remainder * inverse.
  const Float f = m - 1;
  const Float inverse = reciprocal(m + 1);
  const Float s = f * inverse;
  const Float remainder = fused(-s, f, fused(Float{-2}, s, f));

  constexpr Float third = Float{1} / 3;
  const DoubleWord<Float> square = exact_product(s, s);
  const DoubleWord<Float> cube = square * s;
  const Float z = square.high;
  const Float head = fused(cube.high, third, s);
  const Float high = fused(n, F::ln_2.high / 2, head);

  // What those two lost in rounding, and then the other terms, with the largest last.
  Float low = (fused(n, F::ln_2.high / 2, -high) + head) + fused(cube.high, third, s - head);
  low = fused(cube.low, third, low);
  const Float slope = fused(fused(z, z, z), inverse, inverse);  // inverse / (1 - z), nearly.
  low = fused(remainder, slope, low);
  low = fused(n, F::ln_2.low / 2, low);
  low = fused(cube.high, F::atanh_tail(z), low);
  // For a double, y * low could otherwise leave the range of exp_tail.
  if constexpr (sizeof(Float) == 8) return ordered_sum(high, low);
  return {high, low};
}

/// (|x| * 2^scale)^y as a number near 1, and the power of two that it is to be multiplied by.
template <class Float>
struct Power {
  [[gnu::always_inline]] Power(Float x, Float y, std::int32_t scale = 0) {
    using F = Format<Float>;
    const auto [high, low] = half_log(x, scale);
    const Float twice = y + y;
    rough_log = high * twice;

    // Adding it rounds a small number to a whole one, and leaves that in the low bits.
    constexpr Float rounder = Float{1.5} / epsilon<Float>;
    const Float shifted = fused(rough_log, std::numbers::log2e_v<Float>, rounder);
    const Float n = shifted - rounder;
    exponent = static_cast<std::int32_t>(bits_of(shifted) - bits_of(rounder));

    // y log x = n ln 2 + r + rest, where r is so rounded that 1 + r and n ln 2 + r are exact.
    const Float head = 1 + fused(n, -F::ln_2.high, rough_log);
    const Float r = head - 1;
    Float rest = fused(high, twice, -fused(n, F::ln_2.high, r));
    rest = fused(low, twice, fused(n, -F::ln_2.low, rest));
    const Float sum = r + rest;
    near_one = head + fused(sum * sum, F::exp_tail(sum), rest);
  }

  bool is_normal() const { return magnitude(rough_log) < Format<Float>::normal_limit; }

  Float normal_value() const {
    using F = Format<Float>;
    const auto step = static_cast<std::uint32_t>(exponent) << F::top_fraction_bits;
    return F::with_top(near_one, F::top(near_one) + step);
  }

  Float rough_log;  ///< Of the result. If that is out of range, the others mean nothing.
  Float near_one;
  std::int32_t exponent;
};

/// `x` is not negative.
template <class Float>
Float extreme_size(Float x, Float y) {
  if (is_nan(x) || is_nan(y)) return not_a_number<Float>;
  const Float zero_or_infinity = (x < 1) == (y < 0) ? infinity<Float> : 0;
  const bool subnormal = x < std::numeric_limits<Float>::min();
  const Float scaled = subnormal ? x / epsilon<Float> : x;  // A shader may flush it to zero.
  if (scaled == 0 || x == infinity<Float>) return zero_or_infinity;
  const Power power(scaled, y, subnormal ? -fraction_bits<Float> : 0);
  if (!(magnitude(power.rough_log) < Format<Float>::limit)) return zero_or_infinity;
  // Two steps reach the subnormal results, and the largest.
  const std::int32_t half = power.exponent >> 1;
  return power.near_one * power_of_two<Float>(half) * power_of_two<Float>(power.exponent - half);
}

template <class Float>
[[gnu::noinline, gnu::cold]] Float extreme_power(Float x, Float y) {
  return signed_power(x, y, extreme_size(magnitude(x), y));
}

template <class Float>
Float any_power(Float x, Float y) {
  const Power power(x, y);
  const Float size = power.normal_value();
  if (is_positive_and_normal(x) && power.is_normal()) [[likely]]
    return size;
  // Kernels often raise a negative number to a whole power.
  if (is_positive_and_normal(-x) && power.is_normal())
    return !is_whole(y) ? not_a_number<Float> : is_whole(y / 2) ? size : -size;
  return extreme_power(x, y);
}

}  // namespace

KILN_BUILTIN(float, powf_gpu)(float x, float y) { return any_power(x, y); }
KILN_BUILTIN(double, pow_gpu)(double x, double y) { return any_power(x, y); }

}  // namespace kiln::builtins
