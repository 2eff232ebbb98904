#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Has each small, counted inner loop that loads from memory do several iterations at a time while
/// that many are left, with all their read-only loads first. A GPU's thread waits for a load only
/// when it needs the value, so the waits then overlap. The loop as it was does the rest. Simplify
/// afterwards, which has the iterations use those loads.
bool overlap_iterations(ir::Module& module);
KILN_PASS(overlap_iterations);

}  // namespace kiln::passes
