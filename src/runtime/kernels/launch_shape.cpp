#include "runtime/kernels/launch_shape.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "ir/text.hpp"
#include "kiln/detail/stream_handle.hpp"
#include "kiln/error.hpp"
#include "runtime/regions/extents.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"

namespace kiln::runtime {
namespace {

constexpr std::uint64_t dynamic_shared_alignment = 16;

GroupShape checked_size(const detail::Shape& size, const DeviceProperties& device,
                        const GroupShape& axis_limits) {
  if (std::ranges::min(size.axes) <= 0) {
    throw InvalidArgument(format("a group needs at least one thread, and this one's size is {}",
                                 describe_extent(size)));
  }
  const auto threads = count_indices(size);
  if (!threads || *threads > device.max_group_size) {
    throw InvalidArgument(
        format("a group of {} threads is too large: {} allows at most {}. Use more groups of a "
               "smaller size",
               describe_extent(size), device.name, device.max_group_size));
  }
  GroupShape group{};
  for (std::size_t axis = 0; axis < group.size(); ++axis) {
    group[axis] = static_cast<std::uint32_t>(size.axes[axis]);
    if (group[axis] <= axis_limits[axis]) continue;
    throw InvalidArgument(
        format("a group of {} threads is too large: {} allows at most {} along {}",
               describe_extent(size), device.name, axis_limits[axis], ir::axis_names[axis]));
  }
  return group;
}

void check_count(const detail::Shape& count, const GroupShape& group) {
  if (std::ranges::min(count.axes) < 0) {
    throw InvalidArgument(
        format("a count of groups cannot be negative, and this one is {}", describe_extent(count)));
  }
  if (std::ranges::max(count.axes) > std::numeric_limits<std::int32_t>::max()) {
    throw InvalidArgument(
        format("a count of {} groups is too large: each axis must have fewer than 2^31",
               describe_extent(count)));
  }
  detail::Shape threads = count;
  for (std::size_t axis = 0; axis < group.size(); ++axis) threads.axes[axis] *= group[axis];
  if (!count_indices(threads)) {
    throw InvalidArgument(format("{} groups have more than 2^63 threads", describe_extent(count)));
  }
}

std::uint32_t checked_shared_bytes(std::int64_t asked, std::uint64_t static_bytes,
                                   const DeviceProperties& device) {
  if (asked < 0) {
    throw InvalidArgument(format("shared_bytes cannot be negative, and it is {}", asked));
  }
  const std::uint64_t total = asked == 0 ? static_bytes
                                         : round_up(static_bytes, dynamic_shared_alignment) +
                                               static_cast<std::uint64_t>(asked);
  if (total > static_cast<std::uint64_t>(device.shared_bytes_per_group)) {
    throw InvalidArgument(
        format("a group needs {} bytes of shared memory ({} in shared arrays, and shared_bytes is "
               "{}), and {} allows at most {}",
               total, static_bytes, asked, device.name, device.shared_bytes_per_group));
  }
  return static_cast<std::uint32_t>(asked);
}

/// Whether a large GPU would stay busy with a fraction of the threads, and rows are long enough
/// that few of those straddle an edge.
bool is_worth_coarsening(const Extent& extent) {
  constexpr std::int64_t fewest_indices = 1 << 19;
  constexpr std::int64_t shortest_row = 256;
  return extent[0] >= shortest_row && extent[0] * extent[1] * extent[2] >= fewest_indices;
}

}  // namespace

LaunchShape shape_over(const Extent& extent, int rank, const Engine& engine,
                       const DeviceProperties& device, std::optional<bool> coarsen) {
  LaunchShape shape{rank, engine.group_for(extent)};
  if (!engine.coarsens() || coarsen == false) return shape;
  if (coarsen == true) {
    shape.coarsening = Coarsening::always;
  } else if (device.kind == DeviceKind::gpu && is_worth_coarsening(extent)) {
    shape.coarsening = Coarsening::where_it_pays;
  }
  return shape;
}

LaunchShape checked_shape(const Groups& groups, std::uint64_t static_bytes,
                          const DeviceProperties& device, const GroupShape& axis_limits) {
  const GroupShape group = checked_size(detail::shape_of(groups.size), device, axis_limits);
  check_count(detail::shape_of(groups.count), group);
  return {.rank = std::max(groups.count.rank, groups.size.rank),
          .group = group,
          .over_groups = true,
          .dynamic_shared_bytes = checked_shared_bytes(groups.shared_bytes, static_bytes, device)};
}

LaunchShape with_shared_rounded(LaunchShape shape, std::uint64_t static_bytes,
                                const DeviceProperties& device) {
  const auto limit = static_cast<std::uint64_t>(device.shared_bytes_per_group);
  const std::uint64_t most = limit - round_up(static_bytes, dynamic_shared_alignment);
  const std::uint64_t asked = shape.dynamic_shared_bytes;
  const std::uint64_t step =
      std::max<std::uint64_t>(std::bit_floor(std::min(asked / 4, limit / 32)), 256);
  // A back end may need a little of the last step for itself.
  const bool is_last = round_up(asked, step) >= most;
  shape.dynamic_shared_bytes = static_cast<std::uint32_t>(
      std::min(round_up(asked, is_last ? dynamic_shared_alignment : step), most));
  shape.serves_less_shared = true;
  return shape;
}

}  // namespace kiln::runtime
