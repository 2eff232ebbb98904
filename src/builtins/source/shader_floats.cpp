// Operations on f32 that shader languages leave loose. Those that stand in for an operation of the
// IR take and return bits.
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
float from_signed(uint32_t x) { return static_cast<float>(static_cast<int32_t>(x)); }
uint32_t nearest(float x) { return static_cast<int32_t>(__builtin_rintf(x)); }

/// Rounds a result of 25 bits that is within one of the truth, given what it leaves over. No
/// normal quotient or root lies exactly between two floats.
uint32_t rounded(int exponent, uint32_t result, uint32_t rest) {
  return (static_cast<uint32_t>(exponent - 1) << 23) + (result - (rest >> 31) + 1) / 2;
}

/// The approximation is corrected with its remainder, which is small enough to be exact in 32 bits.
uint32_t quotient_of(Unpacked<uint32_t> a, Unpacked<uint32_t> b) {
  const uint32_t divisor = b.significand;
  const int is_smaller = a.significand < divisor ? 1 : 0;
  const uint32_t dividend = a.significand << is_smaller;
  const float inverse = kiln_op_rcp_approx(from_signed(divisor));
  uint32_t quotient = static_cast<int32_t>(from_signed(dividend) * 0x1p24F * inverse);
  quotient += nearest(from_signed((dividend << 24) - quotient * divisor) * inverse);
  const uint32_t rest = (dividend << 24) - quotient * divisor;
  const int exponent = a.exponent - b.exponent + bias<float> - is_smaller;
  if (exponent < 1 || exponent > 254) [[unlikely]] {
    return round(0U, exponent, (quotient - (rest >> 31)) << 6 | (rest != 0 ? 1 : 0));
  }
  return rounded(exponent, quotient, rest);
}

/// Shaders promise nothing of a sine beyond half a turn.
float within_half_a_turn(float x) {
  constexpr float turn = 2 * std::numbers::pi_v<float>;
  return __builtin_rintf(x * (1 / turn)) * -turn + x;
}

}  // namespace

KILN_BUILTIN(uint32_t, kiln_exact_fdivf)(uint32_t a, uint32_t b) {
  Unpacked x(a);
  Unpacked y(b);
  if (!is_normal(a) || !is_normal(b)) [[unlikely]] {
    if (is_special(a) || is_special(b)) return special_quotient(a, b);
    x.normalize();
    y.normalize();
  }
  return sign_of(a ^ b) | quotient_of(x, y);
}

KILN_BUILTIN(uint32_t, kiln_exact_sqrtf)(uint32_t a) {
  Unpacked x(a);
  if (a - leading_one >= infinite<uint32_t> - leading_one) [[unlikely]] {
    if (a == 0 || a >= infinite<uint32_t>) return a > sign_bit<uint32_t> ? quiet_nan<uint32_t> : a;
    x.normalize();
  }
  const int doubled = x.exponent + bias<float>;
  const uint32_t square = x.significand << (doubled & 1);  // Scaled by 2^25 below.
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
