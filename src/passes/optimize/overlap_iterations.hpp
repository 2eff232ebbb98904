#pragma once

#include "ir/module.hpp"

namespace kiln::passes {

/// Has each small, counted inner loop that loads from memory do several iterations at a time while
/// that many are left, with all their read-only loads first. A GPU's thread waits for a load only
/// when it needs the value, so the waits then overlap. The loop as it was does the rest.
void overlap_iterations(ir::Module& module);

}  // namespace kiln::passes
