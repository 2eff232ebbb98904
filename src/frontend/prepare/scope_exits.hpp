#pragma once

#include <llvm/IR/Function.h>

namespace kiln::frontend {

/// Clang sends a `break`, `continue` or `return` through the end of each scope that it leaves, and
/// notes in a variable where to go on from there. In a hot loop, that switch can cost more than the
/// loop's own work. This has each go straight to its target, where the scopes destroy nothing. The
/// function is as Clang made it.
void straighten_scope_exits(llvm::Function& function);

}  // namespace kiln::frontend
