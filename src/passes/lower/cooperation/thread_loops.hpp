#pragma once

#include <cstdint>

#include "passes/pass.hpp"

namespace kiln::passes {

/// Makes one run of the entry do a whole group's work, as a loop over its threads for each stretch
/// between barriers. The group's index becomes the `launch_index`, and shared variables become
/// local ones. A launch over an extent is left as it is.
void lower_groups_to_loops(ir::Module& module, std::uint32_t warp_size,
                           std::uint32_t header_offset);
KILN_PASS(lower_groups_to_loops, .expects = {no_traps, simple_exchanges},
          .precedes = {no_launch_index}, .leaves = {no_barriers, no_groups});

/// The same for an entry that all threads of one warp run in step, with a loop over the group's
/// warps for each stretch. So `lane`, `shuffle` and `ballot` may stay, and what the group keeps in
/// memory is in shared variables.
void lower_groups_to_warp_loops(ir::Module& module, std::uint32_t warp_size,
                                std::uint32_t header_offset);
KILN_PASS(lower_groups_to_warp_loops, .expects = {no_traps, simple_exchanges},
          .precedes = {no_launch_index}, .leaves = {no_barriers, no_groups});

}  // namespace kiln::passes
