#pragma once

#include <cstdint>

#include "passes/pass.hpp"

namespace kiln::passes {

/// Has one row of groups of that many threads, however short, cover the header's whole extent: of n
/// threads, each runs every nth index in turn. For a kernel that has memory for only so many
/// threads, this keeps them all busy, where a launch in slices would wait for the slowest of each.
void take_indices_in_turns(ir::Module& module, int rank, std::uint32_t group_threads,
                           std::uint32_t header_offset);
KILN_PASS(take_indices_in_turns, .expects = {no_traps}, .leaves = {no_launch_index});

}  // namespace kiln::passes
