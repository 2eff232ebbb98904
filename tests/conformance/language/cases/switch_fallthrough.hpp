// Switch fall-through with a default in the middle, shared labels, and sparse negative and 64-bit
// cases.
#pragma once

#include <cstdint>

namespace switch_fallthrough {

inline std::uint32_t weight(std::uint32_t kind) {
  switch (kind) {
    case 0: return 17;
    case 1: return 3;
    case 2: return 250;
    case 3: return 41;
    case 5: return 99;
    case 6: return 7;
    default: return 1;
  }
}

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  const std::uint32_t word = data[i];
  std::uint32_t value = word ^ i;
  switch (static_cast<std::int32_t>(word % 12u) - 4) {
    case -4: value += 11u; [[fallthrough]];
    case -1: value *= 3u; [[fallthrough]];
    default: value ^= value >> 5; [[fallthrough]];
    case 2:
    case 3:
      value += data[(i + 1u) & 1023u];
      if (value & 1u) break;
      [[fallthrough]];
    case 5: value = ~value; break;
    case 7: value -= i; [[fallthrough]];
    case 0: value <<= 2;
  }
  std::uint32_t extra = weight((word >> 8) & 7u);
  switch ((std::uint64_t{i & 3u} << 32) | (word >> 30)) {
    case 0x000000001ull: extra += 1000u; [[fallthrough]];
    case 0x100000001ull: extra *= 7u; break;
    case 0x200000000ull: extra ^= value; [[fallthrough]];
    case 0x300000003ull: extra += word; break;
    default: break;
  }
  return (std::uint64_t{value} << 32) | extra;
}

}  // namespace switch_fallthrough
