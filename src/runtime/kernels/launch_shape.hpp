// How the threads of a launch are grouped, and the checks on what users ask for.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>

#include "kiln/device.hpp"
#include "kiln/groups.hpp"
#include "runtime/backend.hpp"

namespace kiln::runtime {

/// All that a kernel is compiled for, apart from its arguments.
struct LaunchShape {
  int rank;
  GroupShape group;
  bool over_groups = false;
  std::uint32_t dynamic_shared_bytes = 0;
  Coarsening coarsening = Coarsening::never;
  bool serves_less_shared = false;  ///< A launch may ask for fewer dynamic shared bytes.

  auto operator<=>(const LaunchShape&) const = default;
};

/// For a launch over an extent that is not empty. `coarsen` is as in AcceleratorOptions.
LaunchShape shape_over(const Extent& extent, int rank, const Engine& engine,
                       const DeviceProperties& device, std::optional<bool> coarsen);

/// Throws InvalidArgument unless the device can run such groups of a kernel with `static_bytes` of
/// shared arrays.
LaunchShape checked_shape(const Groups& groups, std::uint64_t static_bytes,
                          const DeviceProperties& device, const GroupShape& axis_limits);

/// One of a few shapes with at least as much dynamic shared memory as a checked one.
LaunchShape with_shared_rounded(LaunchShape shape, std::uint64_t static_bytes,
                                const DeviceProperties& device);

}  // namespace kiln::runtime
