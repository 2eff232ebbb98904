// Local arrays of several element widths indexed at run time, one re-initialised on every loop
// pass.
#pragma once

#include <cstdint>

namespace local_array_dynamic_index {

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  std::uint32_t sorted[12];
  std::uint16_t grid[3][5] = {};
  const std::uint32_t count = 3u + i % 10u;
  for (std::uint32_t n = 0; n < count; ++n) {
    const std::uint32_t word = data[(i + n * 3u) & 1023u];
    std::uint32_t slot = n;
    for (; slot > 0 && sorted[slot - 1] > word; --slot) sorted[slot] = sorted[slot - 1];
    sorted[slot] = word;
    grid[word % 3u][(word >> 8) % 5u] += static_cast<std::uint16_t>(word >> 16);
  }

  std::uint64_t total = 0;
  for (std::uint32_t n = 0; n < count; ++n) {
    std::uint8_t histogram[7] = {};
    for (std::uint32_t rest = sorted[n]; rest != 0; rest >>= 6) ++histogram[rest % 7u];
    total = total * 8191u + sorted[n] + histogram[(i + n) % 7u] * 257u + grid[n % 3u][(i + n) % 5u];
  }
  return total;
}

}  // namespace local_array_dynamic_index
