// exp and log, which kernels call most. libclc's divide and read tables; these only multiply and
// add, but for one division in the logarithm of a double.
#include "builtins/source/builtin.hpp"
#include "builtins/source/device_operations.hpp"
#include "builtins/source/float_exp.hpp"

namespace kiln::builtins {
namespace {

constexpr float log2_e = 0x1.715476p+0F;
constexpr float ln_2 = 0x1.62e430p-1F;

/// ln 2 for doubles. The first part is short, so its product with an exponent is exact.
constexpr double ln_2_high = 0x1.62e42feep-1;
constexpr double ln_2_low = 0x1.a39ef35793c76p-33;

/// For a result that is a normal number.
float normal_exp(float x) {
  const NearExp parts(x, -0.F, 1);
  return std::bit_cast<float>(bits_of(parts.near_factor) + (bits_of(parts.shifted) << 23));
}

/// e^x as a number near 1, and the power of two that it is to be multiplied by.
struct Exponential {
  explicit Exponential(double x) {
    constexpr double double_rounder = 0x1.8p52;
    const double shifted = x * 0x1.71547652b82fep+0 + double_rounder;
    const double n = shifted - double_rounder;
    const double r = (x - n * ln_2_high) - n * ln_2_low;
    // (e^r - 1 - r) / r^2, by Chebyshev's fit.
    const double tail = polynomial(
        r, 0x1.af390ba7e6f47p-26, 0x1.2891d4ffbb0f9p-22, 0x1.71de0d85293b8p-19,
        0x1.a019b8ca26fcfp-16, 0x1.a01a01a7cebcdp-13, 0x1.6c16c1789d1d7p-10, 0x1.11111111109a6p-7,
        0x1.5555555553d37p-5, 0x1.5555555555556p-3, 0x1.0000000000001p-1);
    near_one = (tail * r + 1) * r + 1;
    exponent = static_cast<std::int32_t>(bits_of(shifted));
  }

  double near_one;
  std::int32_t exponent;
};

/// For |x| up to about 1024. Two steps reach the subnormal results, and the largest.
double exp_in_two_steps(double x) {
  const Exponential parts(x);
  const std::int32_t half = parts.exponent >> 1;
  return parts.near_one * power_of_two<double>(half) * power_of_two<double>(parts.exponent - half);
}

[[gnu::noinline, gnu::cold]] double extreme_exp(double x) {
  const double result = exp_in_two_steps(clamp(x, -746., 710.));  // Beyond, it is 0 or infinite.
  return is_nan(x) ? x : result;
}

/// log(x * 2^scale), for a positive, normal x.
double normal_log(double x, std::int32_t scale) {
  // x = 2^n * (1 + f), with 1 + f between the square roots of 1/2 and 2.
  const auto high_word = static_cast<std::int32_t>(bits_of(x) >> 32);
  const std::int32_t whole = (high_word - 0x3FE6'A09E) >> 20;
  const double f =
      std::bit_cast<double>(bits_of(x) - (static_cast<std::uint64_t>(whole) << 52)) - 1;
  const double n = whole + scale;
  // log(1 + f) = 2 atanh(s) = 2 s + s * tail, and 2 s = f - s * f.
  const double s = f / (2 + f);
  const double z = s * s;
  const double tail =
      z * polynomial(z, 0x1.2b5f68a50d903p-3, 0x1.39fdcceb4bb45p-3, 0x1.7462b91b8df65p-3,
                     0x1.c71c62d5e53e0p-3, 0x1.2492492dfd86cp-2, 0x1.9999999995273p-2,
                     0x1.5555555555558p-1);
  return n * ln_2_high + (f + (s * (tail - f) + n * ln_2_low));
}

[[gnu::noinline, gnu::cold]] double extreme_log(double x) {
  if (x > 0) return is_finite(x) ? normal_log(x * 0x1p52, -52) : x;
  return x == 0 ? -infinity<double> : not_a_number<double>;
}

}  // namespace

KILN_BUILTIN(float, expf)(float x) {
  const float result = exp_of_sum(clamp(x, -104.F, 89.F));  // Beyond these it is 0 or infinite.
  return is_nan(x) ? x : result;
}

/// WGSL promises too little of exp2 for the next form. A subnormal result is zero, and the tests
/// are on bits, where each is one instruction.
KILN_BUILTIN(float, expf_shader)(float x) {
  const std::uint32_t bits = bits_of(x);
  const float usual = normal_exp(x);
  const float vanished = bits > bits_of(-infinity<float>) ? x : 0;
  const bool overflows =
      static_cast<std::int32_t>(bits) > std::bit_cast<std::int32_t>(0x1.62e42ep6F);
  const float unless_tiny = overflows ? x * 0x1p127F : usual;
  return bits > bits_of(-0x1.5d589ep6F) ? vanished : unless_tiny;
}

KILN_BUILTIN(float, expf_gpu)(float x) {
  constexpr float log2_e_rest = 0x1.4ae0bep-26F;
  const float shifted =
      clamp(fused(x, log2_e, float_rounder + 127), float_rounder + 1, float_rounder + 254);
  const float minus_n = (float_rounder + 127) - shifted;
  const float r = fused(x, log2_e_rest, fused(x, log2_e, minus_n));
  return kiln_op_exp2_approx(r) * from_biased(bits_of(shifted));
}

/// For |x| <= 80, which spares a shader the tests for NaN.
KILN_BUILTIN(float, kiln_bounded_expf)(float x) { return __builtin_expf(x); }
KILN_BUILTIN(float, kiln_bounded_expf_shader)(float x) { return normal_exp(x); }

KILN_BUILTIN(float, logf)(float x) {
  const bool subnormal = x < std::numeric_limits<float>::min();
  const std::uint32_t bits = bits_of(subnormal ? x * 0x1p23F : x);
  // x = 2^n * (1 + f), with 1 + f between the square roots of 1/2 and 2.
  const std::uint32_t n_in_place = (bits - bits_of(0x1.6a09e6p-1F)) & 0xFF80'0000;
  const float f = std::bit_cast<float>(bits - n_in_place) - 1;
  const float n = static_cast<float>(static_cast<std::int32_t>(n_in_place)) * 0x1p-23F +
                  (subnormal ? -23.F : 0.F);
  // (log(1 + f) - f) / f^2, fitted for the least greatest error in the logarithm.
  const float tail =
      polynomial(f, -0.0762306694F, 0.129055067F, -0.132429804F, 0.141816343F, -0.166090567F,
                 0.200019846F, -0.250015848F, 0.333333255F, -0.499999883F);
  const float result = n * ln_2 + (tail * f * f + f);
  if (bits - 1 < bits_of(std::numeric_limits<float>::max())) return result;
  return x == 0 ? -infinity<float> : x > 0 ? x : not_a_number<float>;
}

KILN_BUILTIN(double, exp)(double x) {
  if (!(magnitude(x) < 708)) return extreme_exp(x);
  const Exponential parts(x);
  return parts.near_one * power_of_two<double>(parts.exponent);
}

/// With no branch, since a shader's compiler would copy the rare way into every call.
KILN_BUILTIN(double, exp_shader)(double x) {
  constexpr auto limit = std::bit_cast<std::uint64_t>(1024.);
  const bool is_beyond = bits_of(magnitude(x)) - limit <= bits_of(infinity<double>) - limit;
  return exp_in_two_steps(is_beyond ? with_sign_of(x, 1024.) : x);
}

KILN_BUILTIN(double, log)(double x) {
  const auto sign_and_exponent = static_cast<std::uint32_t>(bits_of(x) >> 52);
  return sign_and_exponent - 1 < 2 * bias<double> ? normal_log(x, 0) : extreme_log(x);
}

}  // namespace kiln::builtins
