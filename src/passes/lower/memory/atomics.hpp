#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

struct NativeAtomics {
  bool float_add = true;
  bool signed_extremes = true;  ///< smin and smax.
  bool unsigned_extremes = true;
  bool bitwise = true;
  bool any = true;  ///< False where one thread at a time runs, so that all become plain accesses.
};

/// Rewrites the atomics that GPUs lack. Those on a thread's own memory or on read-only bytes become
/// plain accesses, and those on floats become loops of compare_exchange. It knows a thread's own
/// memory by the space that an access names.
void expand_atomics(ir::Module& module, NativeAtomics native);
KILN_PASS(expand_atomics);

/// For a device whose atomic fadd of an f32 flushes subnormals, except in shared memory. An operand
/// so small that this could show takes a loop of compare_exchange instead.
void guard_flushing_adds(ir::Module& module);
KILN_PASS(guard_flushing_adds, .expects = {address_spaces});

/// For a device whose atomics must not reach a thread's own memory. One whose pointer may be in any
/// space asks `is_local`, and if so does a plain load and store.
void guard_local_atomics(ir::Module& module);
KILN_PASS(guard_local_atomics, .expects = {address_spaces});

/// For a device whose compare-and-exchange may fail for no reason. Each `compare_exchange` becomes
/// a loop of `try_exchange`.
void retry_weak_exchanges(ir::Module& module);
KILN_PASS(retry_weak_exchanges);

}  // namespace kiln::passes
