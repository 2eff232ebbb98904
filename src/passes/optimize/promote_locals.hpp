#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Keeps a local variable in SSA values if it is only loaded and stored, at constant offsets. The
/// accesses may overlap and differ in type. Returns whether it changed anything.
bool promote_locals(ir::Module& module);
KILN_PASS(promote_locals);

}  // namespace kiln::passes
