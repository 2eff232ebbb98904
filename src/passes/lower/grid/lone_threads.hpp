// For a device that has no groups, and whose threads cannot see each other.
#pragma once

#include "ir/module.hpp"

namespace kiln::passes {

/// Afterwards an i32 `launch_index` is all that places a thread, so a launch must have fewer than
/// 2^31. In a launch of groups it counts threads, and a warp is one thread. Expects no cooperation.
void lower_to_lone_threads(ir::Module& module, std::uint32_t header_offset);

/// Has each thread fill the fault record and the print buffer as if it were the first, with plain
/// stores alone, for a driver that collects each thread's stores. Expects words.
void report_without_atomics(ir::Module& module);

}  // namespace kiln::passes
