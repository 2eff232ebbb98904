// Population count and leading and trailing zero counts at 8, 16, 32 and 64 bits, including zero
// inputs.
#pragma once

#include <bit>
#include <cstdint>

namespace popcount_clz_ctz {

template <class T>
inline std::uint64_t describe(std::uint64_t total, T value) {
  total = total * 67u + static_cast<std::uint32_t>(std::popcount(value));
  total = total * 67u + static_cast<std::uint32_t>(std::countl_zero(value));
  total = total * 67u + static_cast<std::uint32_t>(std::countr_zero(value));
  total = total * 67u + static_cast<std::uint32_t>(std::countl_one(value));
  return total * 3u + std::bit_floor(value) + std::has_single_bit(value);
}

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  std::uint64_t x = (std::uint64_t{data[i]} << 32) | data[(i + 1u) & 1023u];
  x = (i & 64u) ? x << (i & 63u) : x >> (i & 63u);
  if (i % 37u == 0) x = 0;
  if (i % 41u == 0) x = ~std::uint64_t{0} >> (i & 63u);

  std::uint64_t total = describe(data[i], x);
  total = describe(total, static_cast<std::uint32_t>(x));
  total = describe(total, static_cast<std::uint16_t>(x >> 24));
  total = describe(total, static_cast<std::uint8_t>(x >> 56));
  for (std::uint64_t rest = x & 0x8421084210842108ull; rest != 0; rest &= rest - 1u)
    total = total * 5u + static_cast<std::uint32_t>(std::countr_zero(rest));
  return total + std::bit_ceil(data[i] >> (1u + i % 31u));
}

}  // namespace popcount_clz_ctz
