// A goto state machine whose cycle has three entries, nested inside an ordinary loop.
#pragma once

#include <cstdint>

namespace goto_irreducible_loop {

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  std::uint32_t a = data[i];
  std::uint32_t b = i;
  for (std::uint32_t pass = 0; pass < 1u + i % 3u; ++pass) {
    const std::uint32_t start = data[(i + pass + 1u) & 1023u];
    std::int32_t fuel = static_cast<std::int32_t>(start >> 28) + 2;
    if (start % 3u == 1) goto scan;
    if (start % 3u == 2) goto emit;
  fetch:
    a += data[(a ^ b) & 1023u];
    if (--fuel <= 0) continue;
    if (a & 16u) goto emit;
  scan:
    b = b * 5u + (a >> 7);
    if (--fuel <= 0) goto flush;
    if (b & 4u) goto fetch;
  emit:
    a ^= b + (a << 3);
    if ((a & 127u) == 0) break;
    if (--fuel > 0) {
      if (a & 256u) goto scan;
      goto fetch;
    }
  flush:
    b ^= a >> 11;
  }
  return (std::uint64_t{a} << 32) | b;
}

}  // namespace goto_irreducible_loop
