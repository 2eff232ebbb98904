// Sorting with std::upper_bound and std::rotate, then std::lower_bound, reverse and unique.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace std_lower_bound_rotate {

inline constexpr std::array<std::uint32_t, 7> thresholds = {
    9, 99, 9999, 999999, 99999999, 0x80000000u, 0xf0000000u};

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  std::array<std::uint16_t, 11> values;
  for (std::uint32_t n = 0; n < 11; ++n)
    values[n] = static_cast<std::uint16_t>((data[(i + n) & 1023u] >> 27) * 2039u);
  for (auto it = values.begin(); it != values.end(); ++it)
    std::rotate(std::upper_bound(values.begin(), it, *it), it, it + 1);

  const auto end = std::unique(values.begin(), values.end());
  const auto found = std::lower_bound(values.begin(), end, static_cast<std::uint16_t>(data[i]));
  const auto bucket = std::lower_bound(thresholds.begin(), thresholds.end(), data[i] >> (i & 31u));
  const auto moved = std::rotate(values.begin(), found, end);
  std::reverse(moved, end);

  std::uint64_t total =
      static_cast<std::uint64_t>((bucket - thresholds.begin()) * 16 + (moved - values.begin()));
  for (auto it = values.begin(); it != end; ++it) total = total * 65537u + *it;
  return total;
}

}  // namespace std_lower_bound_rotate
