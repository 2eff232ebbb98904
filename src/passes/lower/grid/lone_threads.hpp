// For a device that has no groups, and whose threads cannot see each other.
#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Places each thread by an i32 `launch_index` alone, so a launch must have fewer than 2^31. In a
/// launch of groups that counts threads, and a warp is one thread.
void lower_to_lone_threads(ir::Module& module, std::uint32_t header_offset);
KILN_PASS(lower_to_lone_threads, .expects = {no_barriers, no_traps}, .leaves = {no_groups});

/// Has each thread fill the fault record and the print buffer as if it were the first, with plain
/// stores alone, for a driver that collects each thread's stores.
void report_without_atomics(ir::Module& module);
KILN_PASS(report_without_atomics, .expects = {memory_as_words});

}  // namespace kiln::passes
