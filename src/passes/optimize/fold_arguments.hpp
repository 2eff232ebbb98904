#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Applies what is known of the arguments to each load from a constant place in them: known bytes
/// become constants, and the pointer of a view gets its `within`. Simplify afterwards.
bool fold_arguments(ir::Module& module);
KILN_PASS(fold_arguments);

}  // namespace kiln::passes
