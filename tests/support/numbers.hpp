#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace kiln::testing {

/// `count` consecutive integers.
inline std::vector<int> ramp(std::int64_t count, int first = 0) {
  std::vector<int> values(static_cast<std::size_t>(count));
  std::iota(values.begin(), values.end(), first);
  return values;
}

}  // namespace kiln::testing
