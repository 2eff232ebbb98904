// SwiftShader searches each loop's blocks breadth first, and marks a block only when it leaves it.
// So it comes to the end of a branch once from each arm, and goes on from there twice: 30 branches
// in a row take it minutes. But it drops a path that arrives well after another has. A way around
// each few branches, which no thread takes, gets there first:
//
//     if (a) ...                       if (opaque_zero == 0) { if (a) ...  if (b) ... }
//     if (b) ...
//     if (c) ...                       if (opaque_zero == 0) { if (c) ...  if (d) ... }
//     if (d) ...
#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Leaves no more than `most_forks` branches in a row with no way around them, once calls are
/// inlined. Returns whether it added any `opaque_zero`.
bool add_bypasses(ir::Module& module, int most_forks);
KILN_PASS(add_bypasses, .undoes = {no_opaque_zero});

}  // namespace kiln::passes
