// The groups of a launch over `Groups`. Axes that the launch does not use have size 1 and index 0.
#pragma once

#include <cstdint>

#include "kiln/kernel/group.hpp"

namespace kiln::grid {

/// This group's place among the groups, and how many groups there are.
inline Index3D index() { return {kiln_group_index(0), kiln_group_index(1), kiln_group_index(2)}; }
inline Index3D size() { return {kiln_group_count(0), kiln_group_count(1), kiln_group_count(2)}; }

/// This thread's place among all threads. An axis with more than 2^31 of them wraps around.
inline Index3D global_index() {
  const auto along = [](std::uint32_t group, std::uint32_t size, std::uint32_t thread) {
    return static_cast<std::int32_t>(group * size + thread);
  };
  const Index3D group = index();
  const Index3D size = group::size();
  const Index3D thread = group::index();
  return {along(group.x, size.x, thread.x), along(group.y, size.y, thread.y),
          along(group.z, size.z, thread.z)};
}

/// The same place as one number, with `x` changing fastest. It never wraps.
inline std::int64_t global_linear_index() {
  const Index3D group = index();
  const Index3D count = size();
  const Index3D size = group::size();
  const Index3D thread = group::index();
  const std::int64_t x = std::int64_t{group.x} * size.x + thread.x;
  const std::int64_t y = std::int64_t{group.y} * size.y + thread.y;
  const std::int64_t z = std::int64_t{group.z} * size.z + thread.z;
  return (z * count.y * size.y + y) * count.x * size.x + x;
}

/// Orders this thread's earlier accesses before its later ones, as every thread sees them.
inline void fence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

}  // namespace kiln::grid
