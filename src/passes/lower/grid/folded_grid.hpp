// For a device that has few groups on each axis of a grid, and whose warps follow only a group that
// is a single row.
#pragma once

#include <array>
#include <cstdint>

#include "passes/pass.hpp"

namespace kiln::passes {

inline constexpr std::uint32_t most_groups_on_axis = 0xFFFF;

/// The grid to run in place of one with fewer than 2^31 groups, and too many only along x. Its rows
/// are cut into equal parts, which are stacked along z.
std::array<std::uint32_t, 3> folded(const std::array<std::uint32_t, 3>& groups);

/// Makes the entry run in such a grid, in groups that have all their threads along x. The arguments
/// hold the grid's true size as three i32 at `groups_offset`.
///
/// If it `is_sliced`, it runs instead as one row of groups after another. They are counted with x
/// fastest, and a fourth i32 gives the number of the row's first.
void lower_to_folded_grid(ir::Module& module, const std::array<std::uint32_t, 3>& group, int rank,
                          std::uint32_t groups_offset, bool is_sliced);
KILN_PASS(lower_to_folded_grid, .expects = {no_launch_index});

}  // namespace kiln::passes
