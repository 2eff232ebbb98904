#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Passes through `group_uniform` each load of shared memory that is uniform, and that a uniform
/// branch depends on.
void mark_uniform_loads(ir::Module& module);
KILN_PASS(mark_uniform_loads);

}  // namespace kiln::passes
