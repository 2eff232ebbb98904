#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "runtime/backend.hpp"
#include "targets/shader/launch_plan.hpp"
#include "targets/webgpu/target.hpp"

namespace kiln::webgpu {

/// Lowers and prints a kernel, whose entry point is `main`. Its `plan` becomes a LaunchPlan.
std::string generate(runtime::KernelCode& kernel, const Target& target);

/// The bindings, all in group 0. Constants, if there are any, are read-only storage. `buffers[n]`,
/// if it is accessed, is storage at `first_buffer_binding + n`, and read-only unless it is written.
inline constexpr std::uint32_t arguments_binding = 0;
inline constexpr std::uint32_t constants_binding = 1;
inline constexpr std::uint32_t first_buffer_binding = 2;

/// Otherwise they are read-only storage.
inline bool has_uniform_arguments(const shader::LaunchPlan& plan, const Target& target) {
  return plan.argument_bytes <= target.uniform_bytes;
}

/// What to dispatch for a grid of that many groups: at most 65,535 on each axis. The shader finds
/// its place in the grid again, and groups that are left over do nothing.
std::array<std::uint32_t, 3> fold_grid(const std::array<std::uint32_t, 3>& groups);

/// The most groups in one grid.
inline constexpr std::uint64_t most_groups = (std::uint64_t{1} << 31) - 1;

}  // namespace kiln::webgpu
