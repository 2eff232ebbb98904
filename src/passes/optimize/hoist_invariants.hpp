#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Moves what is the same in every iteration of a loop to just before it: pure instructions, and
/// loads of read-only memory that cannot go out of bounds by being moved.
void hoist_invariants(ir::Module& module);
KILN_PASS(hoist_invariants);

}  // namespace kiln::passes
