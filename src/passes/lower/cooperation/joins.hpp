#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Keeps the entry's continuations, together, within a few times its own size. Each holds all the
/// code that a thread may run before its next wait, so after a long run of barriers that may be
/// passed by, they would all hold the rest. Where many meet, this adds a `warp_barrier` for them to
/// stop at, which never holds back a thread that a barrier is waiting for.
void add_waits_at_joins(ir::Module& module);
KILN_PASS(add_waits_at_joins, .undoes = {no_warp_barriers});

}  // namespace kiln::passes
