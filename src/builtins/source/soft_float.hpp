// The parts of IEEE 754 arithmetic in integers. A number is its bits throughout, so that no
// compiler can turn a step back into a float operation. The steps suit 32-bit registers.
#pragma once

#include <algorithm>

#include "builtins/source/builtin.hpp"

namespace kiln::builtins::soft {

using std::uint32_t;
using std::uint64_t;

/// The format whose bits are a `Word`.
template <class Word>
using FloatOf = std::conditional_t<sizeof(Word) == 4, float, double>;

template <class Word>
constexpr int width = 8 * sizeof(Word);
template <class Word>
constexpr int fraction_width = fraction_bits<FloatOf<Word>>;
template <class Word>
constexpr int exponent_bias = bias<FloatOf<Word>>;
/// The bits below the last one that is kept, in a significand that is about to be rounded.
template <class Word>
constexpr int guard_width = width<Word> - 2 - fraction_width<Word>;

template <class Word>
constexpr Word sign_bit = Word{1} << (width<Word> - 1);
template <class Word>
constexpr Word infinite = std::bit_cast<Word>(infinity<FloatOf<Word>>);
template <class Word>
constexpr Word quiet_nan = std::bit_cast<Word>(not_a_number<FloatOf<Word>>);

/// As && and ||, without the branches that make a shader slow to compile.
bool all_of(auto... conditions) { return (static_cast<int>(conditions) & ...) != 0; }
bool any_of(auto... conditions) { return (static_cast<int>(conditions) | ...) != 0; }

template <class Word>
Word sign_of(Word x) {
  return x & sign_bit<Word>;
}
template <class Word>
Word size_of(Word x) {
  return x & ~sign_bit<Word>;
}
template <class Word>
int exponent_field(Word x) {
  constexpr int below = fraction_width<Word> % 32;
  return static_cast<int>(static_cast<uint32_t>(size_of(x) >> (width<Word> - 32)) >> below);
}
template <class Word>
bool is_nan_or_infinite(Word x) {
  return exponent_field(x) == 2 * exponent_bias<Word> + 1;
}
template <class Word>
bool is_nan_bits(Word x) {
  return size_of(x) > infinite<Word>;
}

template <class Word>
bool is_special(Word x) {
  return size_of(x) == 0 || is_nan_or_infinite(x);
}

/// The quotient where either operand is special.
template <class Word>
Word special_quotient(Word a, Word b) {
  if (is_nan_bits(a) || is_nan_bits(b) || size_of(a) == size_of(b)) return quiet_nan<Word>;
  return sign_of(a ^ b) | (size_of(a) > size_of(b) ? infinite<Word> : 0);
}

/// The magnitude of a finite number is significand * 2^(exponent - bias - fraction_width).
template <class Word>
struct Unpacked {
  explicit Unpacked(Word x)
      : exponent(std::max(exponent_field(x), 1)),
        significand(size_of(x) - (static_cast<Word>(exponent - 1) << fraction_width<Word>)) {}

  /// Moves the leading one of a subnormal number to where the others have it.
  void normalize() {
    if (significand >> fraction_width<Word> != 0) [[likely]] {
      return;
    }
    const int shift = std::countl_zero(significand | 1) - guard_width<Word> - 1;
    significand <<= shift;
    exponent -= shift;
  }

  int exponent;
  Word significand;
};

/// Sets the last bit if any one is lost, which is all that rounding needs to know of them. The
/// first bit of `x` is clear.
template <class Word>
Word shift_right_sticky(Word x, int count) {
  count = std::min(count, width<Word> - 1);
  const Word kept = x >> count;
  return kept | (kept << count != x ? 1 : 0);
}

/// Rounds significand * 2^(exponent - bias - width + 2) to nearest even. The exponent is positive,
/// and unless it is 1, the significand's leading one is its second bit.
template <class Word>
Word pack(Word sign, int exponent, Word significand) {
  constexpr int guard = guard_width<Word>;
  const Word kept = (significand + ((1U << (guard - 1)) - 1) + (significand >> guard & 1)) >> guard;
  // The leading one adds to the exponent, and so does a carry out of the rounding.
  const Word size = kept + (static_cast<Word>(exponent - 1) << fraction_width<Word>);
  return sign | (exponent > 2 * exponent_bias<Word> ? infinite<Word> : size);
}

/// The same for any exponent.
template <class Word>
Word round(Word sign, int exponent, Word significand) {
  if (exponent < 1) [[unlikely]] {
    significand = shift_right_sticky(significand, 1 - exponent);
    exponent = 1;
  }
  return pack(sign, exponent, significand);
}

/// The same for magnitude * 2^(exponent - bias - 63), whatever its leading bit. It is not zero.
template <class Word>
Word round_integer(Word sign, int exponent, uint64_t magnitude) {
  const int zeros = __builtin_clzll(magnitude);
  const uint64_t top = magnitude << zeros;
  constexpr int dropped = 65 - width<Word>;
  const auto significand = static_cast<Word>(top >> dropped | (top << (64 - dropped) != 0 ? 1 : 0));
  return round(sign, exponent - zeros, significand);
}

}  // namespace kiln::builtins::soft
