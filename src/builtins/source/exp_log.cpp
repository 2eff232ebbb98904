// expf and logf, which kernels call most. libclc's divide and read tables; these only multiply and
// add.
#include "builtins/source/builtin.hpp"
#include "builtins/source/device_operations.hpp"

namespace kiln::builtins {
namespace {

constexpr float log2_e = 0x1.715476p+0F;
constexpr float ln_2 = 0x1.62e430p-1F;

/// Adding it rounds a small number to a whole one, and leaves that in the low bits.
constexpr float rounder = 0x1.8p23F;

/// 2^n, from n + 127 in the low bits.
float from_biased(std::uint32_t biased) { return std::bit_cast<float>(biased << 23); }

}  // namespace

KILN_BUILTIN(float, expf)(float x) {
  const float bounded = clamp(x, -104.F, 89.F);  // Beyond these the result is 0 or infinite.
  const float shifted = bounded * log2_e + rounder;
  const float n = shifted - rounder;
  // The first part of ln 2 is short, so its product with n is exact.
  const float r = (bounded - n * 0x1.62e4p-1F) - n * 0x1.7f7d1cp-20F;
  const float tail = polynomial(r, 1.F / 5040, 1.F / 720, 1.F / 120, 1.F / 24, 1.F / 6, 0.5F);
  const float near_one = 1 + (r * r * tail + r);
  // Two steps reach the subnormal results, and the largest.
  const auto whole = static_cast<std::int32_t>(bits_of(shifted) - bits_of(rounder));
  const std::int32_t half = whole >> 1;
  const float result = near_one * from_biased(half + 127) * from_biased(whole - half + 127);
  return is_nan(x) ? x : result;
}

KILN_BUILTIN(float, expf_gpu)(float x) {
  constexpr float log2_e_rest = 0x1.4ae0bep-26F;
  const float shifted = clamp(fused(x, log2_e, rounder + 127), rounder + 1, rounder + 254);
  const float minus_n = (rounder + 127) - shifted;
  const float r = fused(x, log2_e_rest, fused(x, log2_e, minus_n));
  return kiln_op_exp2_approx(r) * from_biased(bits_of(shifted));
}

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

}  // namespace kiln::builtins
