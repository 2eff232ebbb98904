// How a launch over an extent becomes grids of groups, on a GPU.
#pragma once

#include <array>
#include <span>

#include "runtime/backend.hpp"

namespace kiln::backends {

/// A box of indices that one grid covers.
struct Grid {
  runtime::Extent origin;
  runtime::Extent end;
  std::array<unsigned, 3> groups;
};

/// The largest grid that starts at `origin`, within the limits of GPUs and `most_in_all` groups.
Grid grid_at(const runtime::Extent& origin, const runtime::Extent& extent,
             const runtime::GroupShape& group, std::uint64_t most_in_all = UINT64_MAX);

/// Narrows the header in `arguments`, which are the launch's or a copy of them, to one grid.
void write_to_header(const Grid& grid, const runtime::Launch& launch,
                     std::span<std::byte> arguments);

/// Visits grids that together cover each index once. Most launches need just one.
void for_each_grid(const runtime::Extent& extent, const runtime::GroupShape& group, auto&& visit,
                   std::uint64_t most_in_all = UINT64_MAX) {
  runtime::Extent origin{};
  while (origin[2] < extent[2]) {
    const Grid grid = grid_at(origin, extent, group, most_in_all);
    visit(grid);
    if (grid.end[0] < extent[0]) {
      origin[0] = grid.end[0];
    } else if (grid.end[1] < extent[1]) {
      origin = {0, grid.end[1], origin[2]};
    } else {
      origin = {0, 0, grid.end[2]};
    }
  }
}

/// The same for a launch of a kernel with that tiling.
void for_each_grid(const runtime::Launch& launch, const runtime::Tiling& tiling, auto&& visit) {
  if (!tiling.most_groups) return for_each_grid(launch.extent, tiling.step, visit);
  if (launch.over_groups)
    return for_each_grid(launch.extent, tiling.step, visit, *tiling.most_groups);
  const std::int64_t count = launch.extent[0] * launch.extent[1] * launch.extent[2];
  const std::int64_t groups =
      std::min<std::int64_t>((count - 1) / tiling.group[0] + 1, *tiling.most_groups);
  visit(Grid{{}, launch.extent, {static_cast<unsigned>(groups), 1, 1}});
}

}  // namespace kiln::backends
