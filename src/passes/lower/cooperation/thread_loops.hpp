#pragma once

#include <cstdint>

#include "ir/module.hpp"

namespace kiln::passes {

/// Makes one run of the entry do a whole group's work, as a loop over its threads for each stretch
/// between barriers. The group's index becomes the `launch_index`, and shared variables become
/// local ones. Expects traps and exchanges to be lowered. A launch over an extent is left as it is.
void lower_groups_to_loops(ir::Module& module, std::uint32_t warp_size,
                           std::uint32_t header_offset);

/// The same for an entry that all threads of one warp run in step, with a loop over the group's
/// warps for each stretch. So `lane`, `shuffle` and `ballot` may stay, and what the group keeps in
/// memory is in shared variables.
void lower_groups_to_warp_loops(ir::Module& module, std::uint32_t warp_size,
                                std::uint32_t header_offset);

}  // namespace kiln::passes
