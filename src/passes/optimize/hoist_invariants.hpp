#pragma once

#include "ir/module.hpp"

namespace kiln::passes {

/// Moves what is the same in every iteration of a loop to just before it: pure instructions, and
/// loads of read-only memory that cannot go out of bounds by being moved.
void hoist_invariants(ir::Module& module);

}  // namespace kiln::passes
