// Division, square root, narrowing and fma for a shader whose device has a true fma. Each takes and
// returns bits.
//
// The device's own division and square root of doubles are of no use. No API says how they round,
// and in a long shader that has them NVIDIA's compiler loses threads that diverge.
#include "builtins/source/device_operations.hpp"
#include "builtins/source/fused_quotients.hpp"
#include "builtins/source/soft_float.hpp"

using std::uint32_t;
using std::uint64_t;

extern "C" {
uint32_t kiln_exact_fdivf(uint32_t a, uint32_t b);
uint32_t kiln_exact_sqrtf(uint32_t a);
uint32_t kiln_soft_fmaf(uint32_t a, uint32_t b, uint32_t c);
}

namespace kiln::builtins::soft {
namespace {

template <class Word>
FloatOf<Word> number(Word bits) {
  return std::bit_cast<FloatOf<Word>>(bits);
}

template <class Word>
uint32_t top_word(Word x) {
  return static_cast<uint32_t>(x >> (width<Word> - 32));
}

/// The top word of 2^n.
template <class Word>
constexpr uint32_t top_of_power(int n) {
  return static_cast<uint32_t>(n + exponent_bias<Word>) << fraction_width<Word> % 32;
}

/// Whether it is positive, and no step of a quotient or root with such numbers leaves the range.
template <class Word>
bool is_moderate(Word x) {
  constexpr int reach = sizeof(Word) == 4 ? 62 : 500;
  return top_word(x) - top_of_power<Word>(-reach) <
         top_of_power<Word>(reach) - top_of_power<Word>(-reach);
}

/// The last bit of a double's exponent and the first 20 of its fraction, as a float from 1/2 to 2.
float leading_part(uint64_t x) { return number((top_word(x) & 0x1F'FFFF) << 3 | 0x3F00'0000); }

/// The even power of two by which a positive double exceeds that, in its place in the top word.
uint32_t remaining_exponent(uint64_t x) { return (top_word(x) & 0x7FE0'0000) - 0x3FE0'0000; }

/// A float with the exponent that is added to it, as a double with 20 bits of fraction.
uint64_t widened(float x, uint32_t exponent) {
  constexpr uint32_t rebias = uint32_t{bias<double> - bias<float>} << 20;
  return uint64_t{((bits_of(x) + 4) >> 3) + rebias + exponent} << 32;
}

float reciprocal_guess(uint32_t x) { return kiln_op_rcp_approx(number(x)); }
double reciprocal_guess(uint64_t x) {
  return number(sign_of(x) |
                widened(kiln_op_rcp_approx(leading_part(x)), 0 - remaining_exponent(x)));
}

float inverse_root_guess(uint32_t x) { return kiln_op_rsqrt_approx(number(x)); }
double inverse_root_guess(uint64_t x) {
  const auto half_exponent = static_cast<std::int32_t>(remaining_exponent(x)) >> 1;
  return number(widened(kiln_op_rsqrt_approx(leading_part(x)), -half_exponent));
}

/// A double's power of two, such that its negation is a normal number's too.
int power_of(uint64_t x) {
  return std::min(exponent_field(x), 2 * bias<double> - 1) - bias<double>;
}

/// x * 2^n, rounded once. `x` is rounded already, and `miss` has the sign of what that lost.
double rescaled(double x, uint32_t miss, int n) {
  const int second = n - (n >> 1);
  const double half_way = x * power_of_two<double>(n >> 1);
  const double rounded = half_way * power_of_two<double>(second);
  // Only a subnormal result is rounded again, and that can be wrong only if it sees a tie.
  const double lost = fused(-rounded, power_of_two<double>(-second), half_way);
  const uint32_t half_step = top_of_power<uint64_t>(-bias<double> - fraction_bits<double> - second);
  const bool is_false_tie =
      all_of(miss << 1 != 0, top_word(bits_of(lost)) == (half_step ^ sign_of(miss)));
  return (is_false_tie ? half_way + lost : half_way) * power_of_two<double>(second);
}

/// The quotient of any two doubles, by way of two that are near 1.
[[gnu::noinline, gnu::cold]] uint64_t extreme_quotient(uint64_t a, uint64_t b) {
  const double x = number(a) * power_of_two<double>(-power_of(a));
  const double y = number(b) * power_of_two<double>(-power_of(b));
  const double near_one = fused_quotient(x, y, reciprocal_guess(bits_of(y)));
  const uint32_t miss = top_word(bits_of(fused(-y, near_one, x)) ^ sign_of(b));
  const double usual = rescaled(near_one, miss, power_of(a) - power_of(b));

  // Zero and infinity are each other's reciprocals. In other special cases only y's sign counts.
  constexpr uint32_t exponent = top_of_power<uint64_t>(bias<double> + 1);
  const uint32_t size = size_of(top_word(bits_of(y)));
  const bool flips = any_of(size == 0, size == exponent);
  const double special = x * number(bits_of(y) ^ uint64_t{flips ? exponent : 0} << 32);
  return bits_of(any_of(size == 0, is_nan_or_infinite(a), is_nan_or_infinite(b)) ? special : usual);
}

[[gnu::noinline, gnu::cold]] uint32_t extreme_quotient(uint32_t a, uint32_t b) {
  return kiln_exact_fdivf(a, b);
}

[[gnu::noinline, gnu::cold]] uint32_t extreme_root(uint32_t x) { return kiln_exact_sqrtf(x); }

// These compute before they test, so that quotients with one divisor share its reciprocal.

template <class Word>
Word quotient(Word a, Word b) {
  const Word result = bits_of(fused_quotient(number(a), number(b), reciprocal_guess(b)));
  const bool suits_as_dividend = is_moderate(size_of(a)) || size_of(a) == 0;
  const bool suits_as_divisor = is_moderate(size_of(b));
  return suits_as_dividend && suits_as_divisor ? result : extreme_quotient(a, b);
}

uint32_t root(uint32_t x) {
  const uint32_t result = bits_of(fused_root(number(x), inverse_root_guess(x)));
  return is_moderate(x) ? result : extreme_root(x);
}

uint64_t root(uint64_t a) {
  const bool is_small = top_word(size_of(a)) < top_of_power<uint64_t>(-500);
  const double x = number(a) * (is_small ? 0x1p600 : 1);
  const double usual = fused_root(x, inverse_root_guess(bits_of(x))) * (is_small ? 0x1p-300 : 1);
  const uint32_t top = top_word(bits_of(x));
  const uint64_t special = top > sign_bit<uint32_t> ? quiet_nan<uint64_t> : bits_of(x);
  return top - 1 < top_of_power<uint64_t>(bias<double> + 1) - 1 ? bits_of(usual) : special;
}

/// Whether it is below 2^n and not zero.
bool is_tiny(uint32_t x, int n) { return (x << 1) - 1 < (top_of_power<uint32_t>(n) << 1) - 1; }

[[gnu::noinline, gnu::cold]] uint32_t tiny_fma(uint32_t a, uint32_t b, uint32_t c,
                                               uint32_t by_device) {
  const bool may_have_flushed =
      is_tiny(a, -126) || is_tiny(b, -126) || is_tiny(c, -126) || exponent_field(by_device) == 0;
  return may_have_flushed ? kiln_soft_fmaf(a, b, c) : by_device;
}

}  // namespace

KILN_BUILTIN(uint32_t, kiln_fused_fdivf)(uint32_t a, uint32_t b) { return quotient(a, b); }
KILN_BUILTIN(uint64_t, kiln_fused_fdiv)(uint64_t a, uint64_t b) { return quotient(a, b); }
KILN_BUILTIN(uint32_t, kiln_fused_sqrtf)(uint32_t x) { return root(x); }
KILN_BUILTIN(uint64_t, kiln_fused_sqrt)(uint64_t x) { return root(x); }

/// A sum with 2^29 times its power of two leaves the float's significand in the low word.
KILN_BUILTIN(uint32_t, kiln_fused_f64_to_f32)(uint64_t x) {
  const int power = std::max(exponent_field(x) - bias<double>, 1 - bias<float>);
  const double sum = magnitude(number(x)) + power_of_two<double>(power + 29);
  const uint32_t size = top_of_power<uint32_t>(power - 1) + static_cast<uint32_t>(bits_of(sum));
  const uint32_t beyond =
      is_nan_bits(x) ? quiet_nan<uint32_t> | (x >> 29 & 0x3F'FFFF) : infinite<uint32_t>;
  return sign_of(top_word(x)) | (power > bias<float> ? beyond : size);
}

/// The device may take a subnormal number for zero. If no operand is tiny, the exact result is a
/// multiple of the least normal number.
KILN_BUILTIN(uint32_t, kiln_guarded_fmaf)(uint32_t a, uint32_t b, uint32_t c) {
  const uint32_t result = bits_of(fused(number(a), number(b), number(c)));
  return is_tiny(a, -40) || is_tiny(b, -40) || is_tiny(c, -103) ? tiny_fma(a, b, c, result)
                                                                : result;
}

}  // namespace kiln::builtins::soft
