#pragma once

#include <cstdint>

#include "passes/pass.hpp"

namespace kiln::passes {

/// Makes one run of the entry do a whole group's work, as a loop over its threads for each stretch
/// between barriers. The group's index becomes the `launch_index`. A launch over an extent is left
/// as it is.
///
/// With one lane, shared variables become local ones. With more, up to `warp_size`, the entry is
/// what each lane of a vector runs in step, and the loops advance a vector at a time. So `lane`,
/// `read_lane` and `ballot` may stay, and what the group keeps in memory is in shared variables.
void lower_groups_to_loops(ir::Module& module, std::uint32_t warp_size, std::uint32_t lanes,
                           std::uint32_t header_offset);
KILN_PASS(lower_groups_to_loops, .expects = {no_traps, simple_exchanges},
          .precedes = {no_launch_index}, .leaves = {no_barriers, no_groups});

}  // namespace kiln::passes
