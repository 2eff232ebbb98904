#pragma once

#include "ir/module.hpp"

namespace kiln::passes {

struct NativeAtomics {
  bool float_add = true;
  bool signed_extremes = true;  ///< smin and smax.
  bool unsigned_extremes = true;
  bool any = true;  ///< False where one thread at a time runs, so that all become plain accesses.
};

/// Rewrites the atomics that GPUs lack. Those on a thread's own memory or on read-only bytes become
/// plain accesses, and those on floats become loops of compare_exchange. Expects address spaces.
void expand_atomics(ir::Module& module, NativeAtomics native = {});

/// For a device whose atomic fadd of an f32 flushes subnormals, except in shared memory. An operand
/// so small that this could show takes a loop of compare_exchange instead.
void guard_flushing_adds(ir::Module& module);

}  // namespace kiln::passes
