#pragma once

#include <array>
#include <cstdint>

#include "passes/runner.hpp"
#include "targets/common/kernel.hpp"
#include "targets/webgpu/bindings.hpp"
#include "targets/webgpu/target.hpp"

namespace kiln::webgpu {

using Code = targets::CodeWith<shader::LaunchPlan>;

/// Gives WGSL.
Code compile(passes::Runner& runner, targets::Kernel kernel, const Target& target);

/// What to dispatch for a grid of that many groups: at most 65,535 on each axis. The shader finds
/// its place in the grid again, and groups that are left over do nothing.
std::array<std::uint32_t, 3> fold_grid(const std::array<std::uint32_t, 3>& groups);

/// Every device can bind this much.
inline constexpr std::uint64_t most_scratch_bytes = 128 << 20;

/// The most groups in one grid.
inline constexpr std::uint64_t most_groups = (std::uint64_t{1} << 31) - 1;

}  // namespace kiln::webgpu
