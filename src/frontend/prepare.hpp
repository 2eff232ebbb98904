// What must happen to an extracted module before the optimiser may copy or merge any call.
#pragma once

#include <llvm/IR/Module.h>

namespace kiln::frontend {

/// Inlines the accessors of views, and all that uses the group. Then gives each call for a shared
/// array a variable of its own.
void inline_intrinsics(llvm::Module& module);

/// Turns each kiln_check into a trap, or removes it. Comes after inline_intrinsics.
void resolve_checks(llvm::Module& module, bool checked);

}  // namespace kiln::frontend
