// 64-bit logical, arithmetic and funnel shifts and rotates by every count, including 0, 32 and 63.
#pragma once

#include <bit>
#include <cstdint>

namespace int64_shift_rotate {

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  const std::uint64_t x = (std::uint64_t{data[i]} << 32) | data[(i + 1u) & 1023u];
  const std::uint64_t y = x * 0x2545f4914f6cdd1dull + i;
  const std::uint32_t count = i & 63u;
  const int turn = static_cast<int>(i % 200u) - 100;

  const std::uint64_t parts[] = {
      x << count,
      x >> count,
      static_cast<std::uint64_t>(static_cast<std::int64_t>(x) >> count),
      count == 0 ? x : (x << count) | (y >> (64u - count)),
      (std::uint64_t{1} << count) - 1u,
      std::rotl(x, turn),
      std::rotr(y, turn),
      std::rotl(y, 32),
      std::rotr(data[i], turn),
      static_cast<std::uint64_t>(static_cast<std::int64_t>(y << 24) >> 24),
      static_cast<std::uint64_t>(static_cast<std::int64_t>(y) >> 63),
  };
  std::uint64_t total = 0;
  for (std::uint64_t part : parts) total = (total ^ (total >> 29)) * 1000003u + part;
  return total;
}

}  // namespace int64_shift_rotate
