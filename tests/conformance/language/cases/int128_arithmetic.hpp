// 128-bit products, quotients, shifts, comparisons and conversions to and from floats.
#pragma once

#include <bit>
#include <cstdint>

namespace int128_arithmetic {

inline __uint128_t wide(const std::uint32_t* data, std::uint32_t at) {
  __uint128_t value = 0;
  for (std::uint32_t n = 0; n < 4; ++n) value = value << 32 | data[(at + n * 7) & 1023];
  return value;
}

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  const __uint128_t a = wide(data, i);
  const __uint128_t b = wide(data, i + 1) >> (i % 127) | 1;
  const auto signed_a = static_cast<__int128_t>(a);
  const auto signed_b = static_cast<__int128_t>(i % 2 != 0 ? b : 0 - b);
  __uint128_t total = a * b + (a << (data[i] % 128)) - (signed_a >> (i % 128));
  total =
      total * 3 + a / b + a % b * 5 + signed_a / signed_b * __uint128_t{7} + signed_a % signed_b;
  total += (a < b) + 2 * (signed_a <= signed_b) + 4 * (signed_a > signed_b) + 8 * (a == b);
  total = total * 3 + std::bit_cast<std::uint64_t>(static_cast<double>(signed_b));
  total = total * 3 + std::bit_cast<std::uint32_t>(static_cast<float>(b >> 1));
  total = total * 3 + static_cast<__int128_t>(static_cast<double>(signed_b >> 1));
  return static_cast<std::uint64_t>(total) ^ static_cast<std::uint64_t>(total >> 64) * 3;
}

}  // namespace int128_arithmetic
