#pragma once

#include "ir/module.hpp"

namespace kiln::passes {

/// Rewrites the atomics that GPUs lack. Those on a thread's own memory or on the arguments become
/// plain accesses, and fmin and fmax become loops of compare_exchange. Expects address spaces.
void expand_atomics(ir::Module& module);

/// For a device whose atomic fadd of an f32 flushes subnormals, except in shared memory. An operand
/// so small that this could show takes a loop of compare_exchange instead.
void guard_flushing_adds(ir::Module& module);

}  // namespace kiln::passes
