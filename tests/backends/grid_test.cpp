#include "backends/common/grid.hpp"

#include <gtest/gtest.h>

#include <vector>

#include "targets/common/threads.hpp"

namespace kiln::backends {
namespace {

using runtime::Extent;
using runtime::GroupShape;

std::vector<Grid> grids_for(const Extent& extent) {
  std::vector<Grid> grids;
  for_each_grid(extent, targets::group_for(extent, {}),
                [&](const Grid& grid) { grids.push_back(grid); });
  return grids;
}

TEST(Grid, GroupsSuitTheExtent) {
  EXPECT_EQ(targets::group_for({1, 1, 1}, {}), (GroupShape{256, 1, 1}));
  EXPECT_EQ(targets::group_for({1LL << 40, 1, 1}, {}), (GroupShape{256, 1, 1}));
  EXPECT_EQ(targets::group_for({8192, 8192, 1}, {}), (GroupShape{32, 8, 1}));
  EXPECT_EQ(targets::group_for({3, 100'000, 1}, {}), (GroupShape{4, 64, 1}));
  EXPECT_EQ(targets::group_for({100'000, 2, 2}, {}), (GroupShape{64, 2, 2}));
  EXPECT_EQ(targets::group_for({1, 1, 100'000}, {}), (GroupShape{4, 1, 64}));
}

TEST(Grid, NoI32ExtentIsSplitAlongX) {
  EXPECT_EQ(grids_for({INT32_MAX, 1, 1}).size(), 1U);
  EXPECT_EQ(grids_for({INT32_MAX, 8, 1}).size(), 1U);
}

TEST(Grid, SplitLaunchesCoverTheExtentWithinTheLimits) {
  for (const Extent extent :
       {Extent{(1LL << 33) + 1, 1, 1}, Extent{40, 1'000'000, 70'000}, Extent{1, 1, 9'000'000}}) {
    std::int64_t covered = 0;
    for (const Grid& grid : grids_for(extent)) {
      EXPECT_LE(grid.end[0] - grid.origin[0], 1LL << 31);
      EXPECT_LE(grid.groups[1], 65'535U);
      EXPECT_LE(grid.groups[2], 65'535U);
      covered += (grid.end[0] - grid.origin[0]) * (grid.end[1] - grid.origin[1]) *
                 (grid.end[2] - grid.origin[2]);
    }
    EXPECT_EQ(covered, extent[0] * extent[1] * extent[2]);
  }
}

}  // namespace
}  // namespace kiln::backends
