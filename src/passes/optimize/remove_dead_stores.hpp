#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Removes a store whose bytes the thread surely stores again before anything can read them.
void remove_dead_stores(ir::Module& module);
KILN_PASS(remove_dead_stores);

}  // namespace kiln::passes
