// What a program from Csmith needs, in a kernel and on the host alone.
#pragma once

#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstring>

// Csmith's arithmetic, which is defined for all operands.
#include <csmith/random_inc.h>

namespace kiln::testing {

/// What changes the `number`th scalar. An input of zero leaves the program as Csmith made it.
inline std::uint64_t variation(std::uint32_t input, std::uint32_t number) {
  const std::uint32_t mixed = input * (2 * number + 0x9E37'79B1);
  return mixed >> 30 == 0 ? 0 : (std::uint64_t{mixed} << 32 | input) >> (mixed >> 20) % 64;
}

inline void add_to_checksum(std::uint32_t& checksum, std::uint64_t value) {
  checksum = (checksum ^ static_cast<std::uint32_t>(value)) * 0x0100'0193;
  checksum = (checksum ^ checksum >> 15) + static_cast<std::uint32_t>(value >> 32);
}

}  // namespace kiln::testing
