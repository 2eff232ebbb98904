// Duff's device, irreducible cycles inside one another, and a switch on 64 bits.
#pragma once

#include <cstdint>

namespace tangled_control_flow {

inline std::uint32_t duffs_device(const std::uint32_t* from, std::uint32_t count) {
  std::uint32_t total = 0;
  std::uint32_t rounds = (count + 3) / 4;
  switch (count % 4) {
    default:
      do {
        total = total * 3 + *from++;
        [[fallthrough]];
        case 3: total = total * 5 + *from++; [[fallthrough]];
        case 2: total = total * 7 + *from++; [[fallthrough]];
        case 1: total = total * 9 + *from++;
      } while (--rounds > 0);
  }
  return total;
}

inline std::uint32_t maze(std::uint32_t a, std::uint32_t b) {
  int fuel = 20;
  if ((a & 1) != 0) goto north;
  if ((a & 2) != 0) goto south;
  if ((a & 4) != 0) goto east;
west:
  a = a * 5 + b;
  if (--fuel < 0) return a;
  if ((a & 64) != 0) goto east;
north:
  b ^= a >> 3;
  if (--fuel < 0) return b;
  if ((b & 32) != 0) goto west;
  if ((b & 16) != 0) goto north;
east:
  a += b * 3;
  if (--fuel < 0) return a ^ b;
  if ((a & 128) != 0) goto north;
south:
  b = b * 7 + 1;
  if (--fuel < 0) return a + b;
  if ((b & 256) != 0) goto east;
  goto west;
}

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  std::uint64_t total = duffs_device(data + i % 900, 1 + i % 23);
  switch (std::uint64_t{data[i] % 3} << 32 | i % 3) {
    case 0: total += data[1]; break;
    case 1: total *= 3; break;
    case 0x1'0000'0000: total ^= data[2]; break;
    case 0x2'0000'0001: return total;
    default: total = ~total;
  }
  return total * 31 + maze(data[i], i);
}

}  // namespace tangled_control_flow
