#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Removes the instructions, results of constructs and parameters of loops that nothing observable
/// depends on. A call counts only if its callee has an effect.
void remove_dead_code(ir::Module& module);
KILN_PASS(remove_dead_code);

}  // namespace kiln::passes
