// Conversions between integers and floats that a shader lacks, or may get wrong. Floats are bits.
#include "builtins/source/soft_float.hpp"

namespace kiln::builtins::soft {
namespace {

using std::int32_t;
using std::int64_t;

template <class Word>
Word from_magnitude(bool is_negative, uint64_t magnitude) {
  if (magnitude == 0) return 0;
  return round_integer<Word>(is_negative ? sign_bit<Word> : 0, exponent_bias<Word> + 63, magnitude);
}

template <class Word>
Word from_signed(int64_t x) {
  const auto bits = static_cast<uint64_t>(x);
  return from_magnitude<Word>(x < 0, x < 0 ? 0 - bits : bits);
}

/// The double that is magnitude * 2^power, which is exact.
uint64_t from_word(uint32_t sign, uint32_t magnitude, int power = 0) {
  const int zeros = __builtin_clz(magnitude | 1);
  const uint64_t exponent = exponent_bias<uint64_t> + 30 + power - zeros;
  const uint64_t size = (exponent << 52) + (uint64_t{magnitude << zeros} << 21);
  return uint64_t{sign} << 32 | (magnitude == 0 ? 0 : size);
}

/// The leading bits of the significand, as many as an `Integer` has.
template <class Integer, class Word>
Integer leading_bits(Word x) {
  const uint64_t fraction = uint64_t{x} << (63 - fraction_width<Word>);
  return static_cast<Integer>((fraction | sign_bit<uint64_t>) >> (64 - width<Integer>));
}

/// Serves signed and unsigned results alike, since those out of range are unspecified.
template <class Integer, class Word>
Integer to_integer(Word x) {
  const int power = exponent_field(x) - exponent_bias<Word>;
  const Integer size = power < 0 ? 0 : leading_bits<Integer>(x) >> (~power & (width<Integer> - 1));
  return sign_of(x) != 0 ? 0 - size : size;
}

}  // namespace

KILN_BUILTIN(uint32_t, kiln_i64_to_f32)(int64_t x) { return from_signed<uint32_t>(x); }
KILN_BUILTIN(uint64_t, kiln_i64_to_f64)(int64_t x) { return from_signed<uint64_t>(x); }
KILN_BUILTIN(uint32_t, kiln_u64_to_f32)(uint64_t x) { return from_magnitude<uint32_t>(false, x); }
KILN_BUILTIN(uint64_t, kiln_u64_to_f64)(uint64_t x) { return from_magnitude<uint64_t>(false, x); }
KILN_BUILTIN(uint64_t, kiln_u32_to_f64)(uint32_t x) { return from_word(0, x); }
KILN_BUILTIN(uint64_t, kiln_i32_to_f64)(uint32_t x) {
  return from_word(sign_of(x), sign_of(x) != 0 ? 0 - x : x);
}

KILN_BUILTIN(uint64_t, kiln_f32_to_i64)(uint32_t x) { return to_integer<uint64_t>(x); }
KILN_BUILTIN(uint64_t, kiln_f64_to_i64)(uint64_t x) { return to_integer<uint64_t>(x); }
KILN_BUILTIN(uint32_t, kiln_f64_to_i32)(uint64_t x) { return to_integer<uint32_t>(x); }

KILN_BUILTIN(uint64_t, kiln_f32_to_f64)(uint32_t x) {
  constexpr uint32_t rebias = uint32_t{exponent_bias<uint64_t> - exponent_bias<uint32_t>} << 20;
  const uint32_t size = size_of(x);
  if (size - 1 < (1U << fraction_width<uint32_t>)-1) [[unlikely]] {
    return from_word(sign_of(x), size, 1 - exponent_bias<uint32_t> - fraction_width<uint32_t>);
  }
  const uint32_t exponent = size == 0 ? 0 : is_nan_or_infinite(x) ? 2 * rebias : rebias;
  return uint64_t{sign_of(x) | ((size >> 3) + exponent)} << 32 | x << 29;
}

KILN_BUILTIN(uint32_t, kiln_f64_to_f32)(uint64_t x) {
  const auto sign = static_cast<uint32_t>(sign_of(x) >> 32);
  if (is_nan_bits(x)) [[unlikely]] {
    return sign | quiet_nan<uint32_t> | static_cast<uint32_t>(x >> 29 & 0x3F'FFFF);
  }
  // A zero or a subnormal double gets a leading one here, and is still far too small to show.
  const uint32_t significand = leading_bits<uint32_t>(x) >> 1 | (x << 42 != 0 ? 1 : 0);
  return round(sign, exponent_field(x) - exponent_bias<uint64_t> + exponent_bias<uint32_t>,
               significand);
}

}  // namespace kiln::builtins::soft
