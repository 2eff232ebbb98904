// 64-bit multiply, widening multiplies, the high half of a 128-bit product, and carries between
// halves.
#pragma once

#include <cstdint>

namespace int64_mul_carry {

inline std::uint64_t mul_high(std::uint64_t a, std::uint64_t b) {
  const std::uint64_t a0 = a & 0xffffffffu, a1 = a >> 32;
  const std::uint64_t b0 = b & 0xffffffffu, b1 = b >> 32;
  const std::uint64_t first = a1 * b0 + ((a0 * b0) >> 32);
  const std::uint64_t second = a0 * b1 + (first & 0xffffffffu);
  return a1 * b1 + (first >> 32) + (second >> 32);
}

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  std::uint64_t a = (std::uint64_t{data[i]} << 32) | data[(i + 1u) & 1023u];
  std::uint64_t b = (std::uint64_t{data[(i + 2u) & 1023u]} << 32) | data[(i + 3u) & 1023u];
  if (i & 1u) a |= 0xffffffffu;
  if (i & 2u) b &= ~std::uint64_t{0xffffffffu};
  if (i % 12u == 4) b = (a & 0xffffffff00000000ull) | (b & 0xffffffffu);
  if (i % 31u == 0) a = ~std::uint64_t{0};

  const std::uint64_t low = a * b + a;
  const std::uint64_t high = mul_high(a, b) + (low < a);
  const std::int64_t fixed =
      (std::int64_t{static_cast<std::int32_t>(a >> 32)} * static_cast<std::int32_t>(b >> 16)) >> 16;
  const std::uint32_t order =
      (a < b) + 2u * (static_cast<std::int64_t>(a) < static_cast<std::int64_t>(b));
  return ((low + 1u) ^ (high * 3u)) + static_cast<std::uint64_t>(fixed) + ((0 - b) ^ (a - b)) * 5u +
         order;
}

}  // namespace int64_mul_carry
