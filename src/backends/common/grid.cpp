#include "backends/common/grid.hpp"

#include <algorithm>
#include <cstring>

#include "image/launch_abi.hpp"
#include "passes/lower/grid/launch_index.hpp"
#include "support/bits.hpp"

namespace kiln::backends {

Grid grid_at(const runtime::Extent& origin, const runtime::Extent& extent,
             const runtime::GroupShape& group, std::uint64_t most_in_all) {
  constexpr std::array<std::uint64_t, 3> most_groups{0x7FFF'FFFF, 0xFFFF, 0xFFFF};
  Grid grid{.origin = origin, .end = {}, .groups = {}};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    // Most launches have such axes, and the divisions below are a tenth of a launch's time.
    if (extent[axis] <= group[axis]) {
      grid.end[axis] = extent[axis];
      grid.groups[axis] = 1;
      continue;
    }
    const std::int64_t size = group[axis];
    const auto groups = static_cast<std::int64_t>(std::min(most_groups[axis], most_in_all));
    const std::int64_t widest = std::min(groups * size, passes::widest_grid / size * size);
    const std::int64_t count = std::min(extent[axis] - origin[axis], widest);
    // By the first grid's width, so that all grids of a row have the same height.
    most_in_all /=
        static_cast<std::uint64_t>(divide_rounding_up(std::min(extent[axis], widest), size));
    grid.end[axis] = origin[axis] + count;
    grid.groups[axis] = static_cast<unsigned>(divide_rounding_up(count, size));
  }
  return grid;
}

void write_to_header(const Grid& grid, const runtime::Launch& launch,
                     std::span<std::byte> arguments) {
  std::byte* header = &arguments[launch.header_offset];
  std::memcpy(header + offsetof(LaunchHeader, origin), &grid.origin, sizeof grid.origin);
  if (launch.over_groups) return;
  std::memcpy(header + offsetof(LaunchHeader, extent), &grid.end, sizeof grid.end);
}

}  // namespace kiln::backends
