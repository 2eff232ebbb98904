#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Replaces each local variable with a shared one that holds a copy for each `lane`. Where it can,
/// it interleaves the copies item by item, so that an index that the lanes agree on makes
/// consecutive accesses.
void give_lanes_their_locals(ir::Module& module, unsigned lanes);
KILN_PASS(give_lanes_their_locals, .leaves = {no_locals});

}  // namespace kiln::passes
