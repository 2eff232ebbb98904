// Division, square root and fma for a shader whose device has a true fma. Each takes and returns
// bits, and leaves numbers of extreme size to the form that computes in integers.
#include "builtins/source/device_operations.hpp"
#include "builtins/source/fused_quotients.hpp"
#include "builtins/source/soft_float.hpp"

using std::uint32_t;
using std::uint64_t;

extern "C" {
uint32_t kiln_exact_fdivf(uint32_t a, uint32_t b);
uint32_t kiln_exact_sqrtf(uint32_t a);
uint32_t kiln_soft_fmaf(uint32_t a, uint32_t b, uint32_t c);
uint64_t kiln_soft_fdiv(uint64_t a, uint64_t b);
uint64_t kiln_soft_sqrt(uint64_t a);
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

[[gnu::noinline, gnu::cold]] uint32_t extreme_quotient(uint32_t a, uint32_t b) {
  return kiln_exact_fdivf(a, b);
}
uint64_t extreme_quotient(uint64_t a, uint64_t b) { return kiln_soft_fdiv(a, b); }

[[gnu::noinline, gnu::cold]] uint32_t extreme_root(uint32_t x) { return kiln_exact_sqrtf(x); }
uint64_t extreme_root(uint64_t x) { return kiln_soft_sqrt(x); }

// These compute before they test, so that quotients with one divisor share its reciprocal.

template <class Word>
Word quotient(Word a, Word b) {
  const Word result = bits_of(fused_quotient(number(a), number(b), reciprocal_guess(b)));
  const bool suits_as_dividend = is_moderate(size_of(a)) || size_of(a) == 0;
  const bool suits_as_divisor = is_moderate(size_of(b));
  return suits_as_dividend && suits_as_divisor ? result : extreme_quotient(a, b);
}

template <class Word>
Word root(Word x) {
  const Word result = bits_of(fused_root(number(x), inverse_root_guess(x)));
  return is_moderate(x) ? result : extreme_root(x);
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

/// The device may take a subnormal number for zero. If no operand is tiny, the exact result is a
/// multiple of the least normal number.
KILN_BUILTIN(uint32_t, kiln_guarded_fmaf)(uint32_t a, uint32_t b, uint32_t c) {
  const uint32_t result = bits_of(fused(number(a), number(b), number(c)));
  return is_tiny(a, -40) || is_tiny(b, -40) || is_tiny(c, -103) ? tiny_fma(a, b, c, result)
                                                                : result;
}

}  // namespace kiln::builtins::soft
