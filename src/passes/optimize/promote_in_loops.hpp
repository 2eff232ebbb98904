#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Where a loop accesses the same place in every iteration, and nothing else in it can interfere,
/// has it work on a local copy: loaded before the loop, and stored on each way out if the loop has
/// changed it. No thread touches bytes that it did not touch before. `promote_locals` then makes
/// values of the copies. Returns whether it changed anything.
bool promote_in_loops(ir::Module& module);
KILN_PASS(promote_in_loops);

}  // namespace kiln::passes
