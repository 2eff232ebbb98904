#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Removes the functions and variables that the entry does not reach, and renumbers the others.
/// Sites, buffers and the arguments all stay, since the run time knows them by position.
void remove_unused_symbols(ir::Module& module);
KILN_PASS(remove_unused_symbols);

/// The same for a library, of which the functions that are `used` stay. These must include all that
/// they call.
void keep_functions(ir::Module& library, const Table<ir::Function, bool>& used);

}  // namespace kiln::passes
