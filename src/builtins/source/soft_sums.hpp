// The sum and product of doubles, which are most of what a shader emulates. They are written in
// words, with a short way for ordinary numbers, and branches that only mend the others for that
// same way.
#pragma once

#include <utility>

#include "builtins/source/soft_products.hpp"

namespace kiln::builtins::soft {

inline uint32_t high_of(uint64_t x) { return static_cast<uint32_t>(x >> 32); }
inline uint32_t low_of(uint64_t x) { return static_cast<uint32_t>(x); }

/// What a shift to the right by 0 to 31 moves out of a word, and one to the left.
inline uint32_t spilled_down(uint32_t word, int count) { return word << 1 << (count ^ 31); }
inline uint32_t spilled_up(uint32_t word, int count) { return word >> 1 >> (count ^ 31); }

/// As `shift_right_sticky`, for a count that is not negative.
inline uint64_t aligned(uint64_t x, int count) {
  const bool is_far = count >= 32;
  const uint32_t high = is_far ? 0 : high_of(x);
  const uint32_t low = is_far ? high_of(x) : low_of(x);
  const int by = std::min(count, 63) & 31;
  const uint32_t lost = (is_far ? low_of(x) : 0) | spilled_down(low, by);
  return join(high >> by, low >> by | spilled_down(high, by) | std::min(lost, 1U));
}

inline uint64_t sum_of(uint64_t a, uint64_t b) {
  if (size_of(a) < size_of(b)) std::swap(a, b);
  if (is_nan_or_infinite(a)) [[unlikely]] {
    return (a ^ b) == sign_bit<uint64_t> ? quiet_nan<uint64_t> : a;
  }
  const Unpacked x(a);
  const Unpacked y(b);
  const uint64_t larger = x.significand << 9;  // With room for a carry.
  const uint64_t smaller = aligned(y.significand << 9, x.exponent - y.exponent);
  // A difference is the complement of a sum with the complement.
  const auto flip = static_cast<uint64_t>(static_cast<std::int64_t>(a ^ b) >> 63);
  uint64_t sum = ((larger ^ flip) + smaller) ^ flip;
  int exponent = x.exponent + 1;
  if (high_of(sum) == 0) [[unlikely]] {
    if (sum == 0) return sign_of(a & b);
    const int first_step = std::min(31, x.exponent);
    sum <<= first_step & 31;
    exponent -= first_step;
  }
  const int by = std::min(std::countl_zero(high_of(sum)), exponent) - 1;
  return pack(sign_of(a), exponent - by,
              join(high_of(sum) << by | spilled_up(low_of(sum), by), low_of(sum) << by));
}

/// The first 64 bits of the 106 in a product of significands, with a sticky last bit. A shader
/// cannot get at the upper half of a product of words, so this takes digits of 14 bits, which leave
/// a column room for its carries.
inline uint64_t leading_product(uint64_t a, uint64_t b) {
  constexpr int bits = 14;
  constexpr uint32_t mask = (1U << bits) - 1;
  const auto digit = [](uint64_t x, int place) { return low_of(x >> (bits * place)) & mask; };
  uint32_t column = 0;
  uint32_t columns[7];
#pragma unroll
  for (int place = 0; place < 7; ++place) {
    column >>= bits;
#pragma unroll
    for (int of_a = std::max(place - 3, 0); of_a <= std::min(place, 3); ++of_a) {
      column += digit(a, of_a) * digit(b, place - of_a);
    }
    columns[place] = column;
  }
  const uint32_t sticky = std::min((columns[0] | columns[1] | columns[2]) & mask, 1U);
  return join(columns[6] << 10 | (columns[5] & mask) >> 4,
              columns[5] << 28 | (columns[4] & mask) << bits | (columns[3] & mask) | sticky);
}

inline uint64_t product_of(uint64_t a, uint64_t b) {
  constexpr uint64_t leading_one = uint64_t{1} << fraction_width<uint64_t>;
  const auto is_normal = [](uint64_t x) {
    return static_cast<uint32_t>(exponent_field(x) - 1) < 2046;
  };
  int exponent = exponent_field(a) + exponent_field(b);
  const uint64_t sign = sign_of(a ^ b);
  if (!is_normal(a) || !is_normal(b)) [[unlikely]] {
    if (is_nan_or_infinite(a) || is_nan_or_infinite(b)) return unbounded_product(a, b);
    if (exponent_field(a) > exponent_field(b)) std::swap(a, b);
    if (size_of(a) == 0 || exponent == 0) return sign;
    const int shift = __builtin_clzll(size_of(a)) - 11;
    a <<= shift;
    exponent += 1 - shift;
  }
  const uint64_t product =
      leading_product(a % leading_one + leading_one, b % leading_one + leading_one);
  const uint32_t excess = high_of(product) >> 31;
  const uint32_t low = low_of(product) >> excess | (low_of(product) & 1) |
                       (excess != 0 ? high_of(product) << 31 : 0);
  return round(sign, exponent - exponent_bias<uint64_t> + static_cast<int>(excess),
               join(high_of(product) >> excess, low));
}

}  // namespace kiln::builtins::soft
