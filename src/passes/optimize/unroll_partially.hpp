#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Has each small inner loop that only computes do four iterations' work in one, with all their
/// tests. This is for compilers that add a counter to every loop, which also stops their own
/// unrolling.
void unroll_partially(ir::Module& module);
KILN_PASS(unroll_partially);

}  // namespace kiln::passes
