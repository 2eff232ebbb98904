// See image/thread_memory.hpp.
#pragma once

#include <cstdint>

#include "image/thread_memory.hpp"
#include "passes/group_shape.hpp"
#include "passes/pass.hpp"

namespace kiln::passes {

bool has_thread_memory(const ir::Module& module);

/// Gives the variables their sizes, and the functions their bodies.
void size_thread_memory(ir::Module& module, thread_memory::Sizes sizes);
KILN_PASS(size_thread_memory);

/// Gives each thread of a grid a slice for both, in the buffer of the view at that offset in the
/// arguments. A GPU's driver would set local memory aside for all the threads that could ever run
/// at once. The entry asks only for its place in the grid that it runs in.
void move_thread_memory_to_buffer(ir::Module& module, std::uint32_t view, const GroupShape& group);
KILN_PASS(move_thread_memory_to_buffer, .expects = {no_launch_index}, .precedes = {address_spaces});

}  // namespace kiln::passes
