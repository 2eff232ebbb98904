// break and continue in for, while and do-while loops, and a goto out of two loops at once.
#pragma once

#include <cstdint>

namespace loop_break_continue {

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  std::uint32_t sum = data[i];
  std::uint32_t skipped = 0;
  std::uint32_t row = 0;
  for (; row < 2u + (i & 7u); ++row) {
    std::uint32_t word = data[(i + row * 37u) & 1023u];
    if (word % 5u == 0) {
      ++skipped;
      continue;
    }
    std::uint32_t column = 0;
    do {
      word >>= 3;
      if ((word & 7u) == 1) continue;
      if ((word & 15u) == 2) break;
      if ((word & 63u) == 3) goto finished;
      sum = sum * 33u + word;
    } while (++column < 6);
    if (column == 1) continue;
    while (word != 0) {
      const std::uint32_t digit = word % 10u;
      word /= 10u;
      if (digit == 0) continue;
      if (digit == 9) break;
      sum ^= digit << column;
    }
    if ((sum & 15u) == 0) break;
    skipped += column << 4;
  }
  sum = ~sum;
finished:
  return (std::uint64_t{sum} << 32) | (skipped << 8) | row;
}

}  // namespace loop_break_continue
