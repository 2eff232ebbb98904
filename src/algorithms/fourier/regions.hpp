// What the planner asks of the regions that it reads and writes.
#pragma once

#include <cstdint>

#include "kiln/algorithms/detail/fourier/steps.hpp"
#include "kiln/detail/transfer_types.hpp"

namespace kiln::detail::fourier {

inline std::int64_t size_of(const Region& region) {
  return region.extent.axes[0] * region.extent.axes[1] * region.extent.axes[2];
}

/// From its first element to its last.
inline Bytes bytes_of(const Region& region) {
  std::int64_t elements = 1;
  for (int axis = 0; axis < 3; ++axis)
    elements += (region.extent.axes[axis] - 1) * region.stride[axis];
  return ViewAccess::make<Bytes>(region.origin,
                                 elements * static_cast<std::int64_t>(region.element_size));
}

inline Region with_length(Region region, int axis, std::int64_t length) {
  region.extent.axes[axis] = length;
  return region;
}

/// Whether each index that both have is at the same address in each.
inline bool is_in_place(const Region& a, const Region& b) {
  for (int axis = 0; axis < 3; ++axis) {
    if (a.extent.axes[axis] > 1 && b.extent.axes[axis] > 1 && a.stride[axis] != b.stride[axis])
      return false;
  }
  return a.origin.handle == b.origin.handle && a.origin.offset == b.origin.offset;
}

}  // namespace kiln::detail::fourier
