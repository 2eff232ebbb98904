#pragma once

#include "ir/module.hpp"

namespace kiln::passes {

/// The run-time optimiser, for a specialised kernel with its builtins linked.
void optimize(ir::Module& module);

/// Its cheap part, for after a lowering pass: folds, shares and removes what is dead.
void clean_up(ir::Module& module);

}  // namespace kiln::passes
