// See image/thread_memory.hpp.
#pragma once

#include <cstdint>

#include "image/thread_memory.hpp"
#include "passes/group_shape.hpp"
#include "passes/pass.hpp"

namespace kiln::passes {

/// Gives each thread of a grid a slice for its stack and heap, in the buffer of the view at that
/// offset in the arguments. A GPU's driver would set local memory aside for all the threads that
/// could ever run at once. The entry asks only for its place in the grid that it runs in.
void move_thread_memory_to_buffer(ir::Module& module, std::uint32_t view, const GroupShape& group);
KILN_PASS(move_thread_memory_to_buffer, .expects = {no_launch_index}, .precedes = {address_spaces});

}  // namespace kiln::passes
