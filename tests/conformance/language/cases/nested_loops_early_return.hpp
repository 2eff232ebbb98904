// Three nested loops with data-dependent bounds and a return from every depth.
#pragma once

#include <cstdint>

namespace nested_loops_early_return {

inline std::uint64_t find_triple(const std::uint32_t* window, std::uint32_t count,
                                 std::uint32_t target) {
  std::uint32_t visited = 0;
  for (std::uint32_t a = 0; a < count; ++a) {
    for (std::uint32_t b = a + 1; b < count; ++b) {
      for (std::uint32_t c = b + 1; c < count; ++c) {
        visited = visited * 31u + window[c];
        if (((window[a] + window[b] + window[c]) & 63u) == target)
          return (std::uint64_t{visited} << 32) | (a << 16) | (b << 8) | c;
      }
      if (((window[a] ^ window[b]) & 31u) == 0)
        return (std::uint64_t{visited} << 32) | 0x01000000u | (a << 8) | b;
    }
    if (window[a] % 19u == 0) return (std::uint64_t{visited} << 32) | 0x02000000u | a;
  }
  return (std::uint64_t{visited} << 32) | 0x03000000u;
}

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  return find_triple(data + i % 1016u, data[i] % 9u, i & 63u) ^ (std::uint64_t{data[i]} << 28);
}

}  // namespace nested_loops_early_return
