#pragma once

#include "passes/runner.hpp"

namespace kiln::passes {

/// The run-time optimiser, for a specialised kernel with its builtins linked.
void optimize(Runner& runner);

/// Its cheap part, for after a lowering pass: folds, shares and removes what is dead. It does
/// nothing if no pass has changed the module since it last ran.
void clean_up(Runner& runner);

}  // namespace kiln::passes
