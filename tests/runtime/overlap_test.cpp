#include "runtime/regions/overlap.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

namespace kiln::runtime {
namespace {

using detail::Region;

std::set<std::int64_t> bytes_of(const Region& region) {
  const auto size = static_cast<std::int64_t>(region.element_size);
  const auto [columns, rows, planes] = region.extent.axes;
  std::set<std::int64_t> bytes;
  for (std::int64_t index = 0; index < columns * rows * planes * size; ++index) {
    const std::int64_t element = index / size;
    const std::int64_t distance = element % columns * region.stride[0] +
                                  element / columns % rows * region.stride[1] +
                                  element / columns / rows * region.stride[2];
    bytes.insert(region.origin.offset + distance * size + index % size);
  }
  return bytes;
}

TEST(Overlap, IsExactForAnyStrides) {
  std::mt19937 random(1);
  const auto below = [&](unsigned limit) { return static_cast<std::int64_t>(random() % limit); };
  const auto random_region = [&] {
    return Region{{1, below(60)},
                  {{below(5), 1 + below(3), 1 + below(2)}, 3},
                  {1 + below(7), 1 + below(20), 1 + below(40)},
                  std::size_t{1} << below(3)};
  };
  for (int trial = 0; trial < 3000; ++trial) {
    const Region a = random_region();
    const Region b = random_region();
    const auto others = bytes_of(b);
    const bool meet =
        std::ranges::any_of(bytes_of(a), [&](auto byte) { return others.contains(byte); });
    ASSERT_EQ(share_bytes(a, b), meet) << trial;
  }
}

}  // namespace
}  // namespace kiln::runtime
