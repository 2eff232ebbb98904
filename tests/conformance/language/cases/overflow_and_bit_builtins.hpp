// Checked and saturating arithmetic, byte swaps, bit reversal and all of <bit>, at each width.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

namespace overflow_and_bit_builtins {

template <class T>
std::uint64_t checked(T a, T b) {
  T sum = 0;
  T difference = 0;
  T product = 0;
  const std::uint64_t flags = __builtin_add_overflow(a, b, &sum) +
                              2 * __builtin_sub_overflow(a, b, &difference) +
                              4 * __builtin_mul_overflow(a, b, &product);
  std::uint64_t total = flags;
  for (const T part : {sum, difference, product, T(__builtin_elementwise_add_sat(a, b)),
                       T(__builtin_elementwise_sub_sat(a, b)),
                       T(__builtin_elementwise_bitreverse(a)), T((a > b) - (a < b))}) {
    total = total * 1021 + static_cast<std::uint64_t>(part);
  }
  return total;
}

template <class T>
std::uint64_t both_signs(std::uint64_t x, std::uint64_t y) {
  using Signed = std::make_signed_t<T>;
  const auto a = static_cast<T>(x);
  const auto b = static_cast<T>(static_cast<T>(y) >> (x % (8 * sizeof(T))));
  const int count = static_cast<int>(y % 200) - 100;
  const std::uint64_t bits = std::countl_one(a) + 3 * std::countr_one(a) + 5 * std::bit_width(b) +
                             7 * std::has_single_bit(b) + 11 * std::countr_zero(b);
  return checked(a, b) * 3 + checked(Signed(a), Signed(b)) + bits + std::rotl(a, count) +
         std::uint64_t{5} * std::rotr(a, count) + std::bit_floor(b) + std::bit_ceil(T(b >> 1));
}

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  const std::uint64_t x = std::uint64_t{data[i]} << 32 | data[(i + 1) & 1023];
  const std::uint64_t y = std::uint64_t{data[(i + 2) & 1023]} << 32 | data[(i + 3) & 1023];
  return both_signs<std::uint8_t>(x, y) + 3 * both_signs<std::uint16_t>(x, y) +
         5 * both_signs<std::uint32_t>(x, y) + 7 * both_signs<std::uint64_t>(x, y) +
         __builtin_bswap64(x) + __builtin_bswap32(data[i]) + __builtin_bswap16(y);
}

}  // namespace overflow_and_bit_builtins
