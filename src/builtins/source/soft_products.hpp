// Fused multiply-add in integers.
#pragma once

#include "builtins/source/soft_float.hpp"

namespace kiln::builtins::soft {

/// Holds a whole product of two significands, whose leading one is at most its third bit.
template <class Word>
using Window = std::conditional_t<sizeof(Word) == 4, uint64_t, __uint128_t>;

/// A shift by a variable count takes half as many steps this way as through 64-bit limbs.
struct Words {
  Words(uint32_t a, uint32_t b, uint32_t c, uint32_t d) : first(a), second(b), third(c), last(d) {}
  explicit Words(__uint128_t x) : Words(x >> 96, x >> 64, x >> 32, x) {}

  uint32_t first;
  uint32_t second;
  uint32_t third;
  uint32_t last;
};

inline uint64_t join(uint32_t high, uint32_t low) { return uint64_t{high} << 32 | low; }
inline __uint128_t join(uint64_t high, uint64_t low) { return __uint128_t{high} << 64 | low; }

inline uint64_t whole_product(uint32_t a, uint32_t b) { return uint64_t{a} * b; }

inline __uint128_t whole_product(uint64_t a, uint64_t b) {
  const auto low = [](uint64_t x) { return static_cast<uint32_t>(x); };
  const uint64_t lowest = whole_product(low(a), low(b));
  // Neither factor has its first bit set, so this does not overflow.
  const uint64_t middle =
      whole_product(low(a >> 32), low(b)) + whole_product(low(a), low(b >> 32)) + (lowest >> 32);
  return join(whole_product(low(a >> 32), low(b >> 32)) + (middle >> 32),
              join(low(middle), low(lowest)));
}

inline __uint128_t shift_right_sticky(__uint128_t x, int count) {
  count = std::min(count, 127);
  Words w(x);
  uint32_t lost = 0;
  if ((count & 64) != 0) {
    lost = w.third | w.last;
    w = {0, 0, w.first, w.second};
  }
  if ((count & 32) != 0) {
    lost |= w.last;
    w = {0, w.first, w.second, w.third};
  }
  const auto shifted = [by = count & 31](uint32_t high, uint32_t low) {
    return low >> by | high << 1 << (by ^ 31);
  };
  lost |= shifted(w.last, 0);
  return join(join(shifted(0, w.first), shifted(w.first, w.second)),
              join(shifted(w.second, w.third), shifted(w.third, w.last) | (lost != 0 ? 1 : 0)));
}

/// Rounds a window other than zero, in which the fourth bit counts as 2^(exponent - bias).
inline uint32_t round_window(uint32_t sign, int exponent, uint64_t window) {
  return round_integer(sign, exponent + 3, window);
}

inline uint64_t round_window(uint64_t sign, int exponent, __uint128_t window) {
  Words w(window);
  if ((w.first | w.second) == 0) {
    w = {w.third, w.last, 0, 0};
    exponent -= 64;
  }
  if (w.first == 0) {
    w = {w.second, w.third, w.last, 0};
    exponent -= 32;
  }
  const int zeros = __builtin_clz(w.first);
  const auto shifted = [&](uint32_t high, uint32_t low) {
    return high << zeros | low >> 1 >> (zeros ^ 31);
  };
  const uint64_t top = join(shifted(w.first, w.second), shifted(w.second, w.third));
  const bool has_more = ((top & 1) | w.third << zeros | w.last) != 0;
  return round(sign, exponent + 3 - zeros, top >> 1 | (has_more ? 1 : 0));
}

/// A magnitude as `round_window` takes it. A subnormal factor leaves zeros at the window's start,
/// but never so many that the rest is too short to round.
template <class Word>
struct Term {
  int exponent;
  Window<Word> window;
};

template <class Word>
Term<Word> exact_product(Word a, Word b) {
  const Unpacked x(a);
  const Unpacked y(b);
  return {x.exponent + y.exponent - exponent_bias<Word>,
          whole_product(static_cast<Word>(x.significand << guard_width<Word>),
                        static_cast<Word>(y.significand << guard_width<Word>))};
}

/// The product where one factor is NaN or infinite.
template <class Word>
Word unbounded_product(Word a, Word b) {
  const auto spoils = [](Word x) { return size_of(x) - 1 >= infinite<Word>; };  // NaN or zero.
  return spoils(a) || spoils(b) ? quiet_nan<Word> : sign_of(a ^ b) | infinite<Word>;
}

/// The sum where `a` is NaN or infinite.
template <class Word>
Word unbounded_sum(Word a, Word b) {
  return is_nan_bits(a) || is_nan_bits(b) || (a ^ b) == sign_bit<Word> ? quiet_nan<Word> : a;
}

template <class Word>
Word fused_multiply_add(Word a, Word b, Word c) {
  if (is_nan_or_infinite(a) || is_nan_or_infinite(b)) [[unlikely]] {
    return unbounded_sum(unbounded_product(a, b), c);
  }
  if (is_nan_or_infinite(c)) [[unlikely]] {
    return c;
  }
  Term<Word> larger = exact_product(a, b);
  if (larger.window == 0) larger.exponent = 0;
  const Unpacked addend(c);
  Term<Word> smaller{addend.exponent, Window<Word>{addend.significand}
                                          << (2 * width<Word> - 4 - fraction_width<Word>)};
  Word sign = sign_of(a ^ b);
  const bool subtracts = sign != sign_of(c);
  if (larger.exponent < smaller.exponent) {
    std::swap(larger, smaller);
    sign = sign_of(c);
  }
  const Window<Word> aligned =
      shift_right_sticky(smaller.window, larger.exponent - smaller.exponent);
  Window<Word> sum = subtracts ? larger.window - aligned : larger.window + aligned;
  if (sum >> (2 * width<Word> - 1) != 0) {
    sum = 0 - sum;
    sign ^= sign_bit<Word>;
  }
  if (sum == 0) return subtracts ? 0 : sign;
  return round_window(sign, larger.exponent, sum);
}

}  // namespace kiln::builtins::soft
