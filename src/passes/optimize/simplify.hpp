#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Folds constants and algebraic identities, shares equal values and loads of read-only memory,
/// takes branches that are decided, and flattens constructs that do nothing. Leaves dead code.
void simplify(ir::Module& module);
KILN_PASS(simplify);

}  // namespace kiln::passes
