// Operations on f32 that shader languages leave loose. Those that stand in for an operation of the
// IR take and return bits. As in the shader's own arithmetic, a subnormal number counts as zero.
#include <numbers>

#include "builtins/source/device_operations.hpp"
#include "builtins/source/product_error.hpp"
#include "builtins/source/soft_float.hpp"

namespace kiln::builtins {
namespace {

using namespace soft;
using std::int32_t;

constexpr uint32_t leading_one = 1U << 23;

float number(uint32_t bits) { return std::bit_cast<float>(bits); }
bool is_normal(uint32_t x) { return static_cast<uint32_t>(exponent_field(x) - 1) < 254; }
uint32_t significand_of(uint32_t x) { return x % leading_one | leading_one; }
float from_signed(uint32_t x) { return static_cast<float>(static_cast<int32_t>(x)); }
uint32_t nearest(float x) { return static_cast<int32_t>(__builtin_rintf(x)); }

/// Rounds a result of 25 bits that is within one of the truth, given what it leaves over. No
/// quotient or root lies exactly between two floats.
uint32_t rounded(int exponent, uint32_t result, uint32_t rest) {
  return (static_cast<uint32_t>(exponent - 1) << 23) + (result - (rest >> 31) + 1) / 2;
}

uint32_t special_quotient(uint32_t a, uint32_t b) {
  const int order = exponent_field(a) - exponent_field(b);
  if (is_nan_bits(a) || is_nan_bits(b) || order == 0) return quiet_nan<uint32_t>;
  return order > 0 ? infinite<uint32_t> : 0;
}

/// The approximation is corrected with its remainder, which is small enough to be exact in 32 bits.
uint32_t normal_quotient(uint32_t a, uint32_t b) {
  const uint32_t divisor = significand_of(b);
  const int is_smaller = significand_of(a) < divisor ? 1 : 0;
  const uint32_t dividend = significand_of(a) << is_smaller;
  const float inverse = kiln_op_rcp_approx(from_signed(divisor));
  uint32_t quotient = static_cast<int32_t>(from_signed(dividend) * 0x1p24F * inverse);
  quotient += nearest(from_signed((dividend << 24) - quotient * divisor) * inverse);
  const int exponent = exponent_field(a) - exponent_field(b) + bias<float> - is_smaller;
  const uint32_t size = rounded(exponent, quotient, (dividend << 24) - quotient * divisor);
  return exponent < 1 ? 0 : exponent > 254 ? infinite<uint32_t> : size;
}

/// Shaders promise nothing of a sine beyond half a turn.
float within_half_a_turn(float x) {
  constexpr float turn = 2 * std::numbers::pi_v<float>;
  return __builtin_rintf(x * (1 / turn)) * -turn + x;
}

}  // namespace

KILN_BUILTIN(uint32_t, kiln_exact_fdivf)(uint32_t a, uint32_t b) {
  return sign_of(a ^ b) |
         (is_normal(a) && is_normal(b) ? normal_quotient(a, b) : special_quotient(a, b));
}

KILN_BUILTIN(uint32_t, kiln_exact_sqrtf)(uint32_t a) {
  if (a - leading_one >= infinite<uint32_t> - leading_one) [[unlikely]] {
    return exponent_field(a) == 0 ? sign_of(a) : sign_of(a) != 0 ? quiet_nan<uint32_t> : a;
  }
  const int doubled = exponent_field(a) + bias<float>;
  const uint32_t square = significand_of(a) << (doubled & 1);  // Scaled by 2^25 below.
  const float scaled = from_signed(square) * 0x1p27F;
  const float half_inverse = kiln_op_rsqrt_approx(scaled);
  uint32_t root = static_cast<int32_t>(scaled * half_inverse) / 2U;
  root += nearest(from_signed((square << 25) - root * root) * half_inverse);
  return rounded(doubled >> 1, root, (square << 25) - root * root);
}

/// What builtins get for fma: exact if the result is a float, and otherwise rounded to nearest
/// except within a hair of a tie. That is all that their reductions and error terms need.
KILN_BUILTIN(uint32_t, kiln_close_fmaf)(uint32_t a, uint32_t b, uint32_t c) {
  const float product = number(a) * number(b);
  const auto [high, low] = exact_sum(product, number(c));
  const uint32_t rest = bits_of(low + product_error(number(a), number(b), product));
  return bits_of(is_normal(rest) ? high + number(rest) : high);
}

KILN_BUILTIN(float, kiln_rsqrtf_shader)(float x) { return kiln_op_rsqrt_approx(x); }
KILN_BUILTIN(float, kiln_rcpf_shader)(float x) { return kiln_op_rcp_approx(x); }

KILN_BUILTIN(float, sinf_fast_shader)(float x) { return kiln_op_sin_approx(within_half_a_turn(x)); }
KILN_BUILTIN(float, cosf_fast_shader)(float x) { return kiln_op_cos_approx(within_half_a_turn(x)); }
KILN_BUILTIN(void, sincosf_fast_shader)(float x, float* sine, float* cosine) {
  *sine = kiln_op_sin_approx(within_half_a_turn(x));
  *cosine = kiln_op_cos_approx(within_half_a_turn(x));
}

}  // namespace kiln::builtins
