// Signed 32-bit division, remainder, abs and arithmetic shifts with negative and extreme operands.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <limits>

namespace signed_div_rem_shift {

inline std::int32_t floor_mod(std::int32_t a, std::int32_t b) {
  const std::int32_t r = a % b;
  return r != 0 && (r < 0) != (b < 0) ? r + b : r;
}

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  constexpr std::int32_t lowest = std::numeric_limits<std::int32_t>::min();
  std::int32_t a = static_cast<std::int32_t>(data[i]);
  std::int32_t b = static_cast<std::int32_t>(data[(i + 1u) & 1023u]) >> (i & 31u);
  if (i % 13u == 0) a = lowest;
  if (i % 17u == 0) b = lowest;
  if (i % 19u == 0) a = -1;

  const bool divisible = b != 0 && !(a == lowest && b == -1);
  const std::int32_t parts[] = {
      divisible ? a / b : 1,
      divisible ? a % b : 2,
      divisible ? floor_mod(a, b) : 3,
      a / 8,
      a % 8,
      a / -7,
      a % 1000,
      a >> ((i >> 5) & 31u),
      static_cast<std::int32_t>(static_cast<std::uint32_t>(a) >> ((i >> 5) & 31u)),
      std::abs(a / 2),
  };
  std::uint64_t total = i;
  for (std::int32_t part : parts)
    total = total * 1000003u + static_cast<std::uint64_t>(std::int64_t{part});
  return total;
}

}  // namespace signed_div_rem_shift
