// What must happen to an extracted module before the optimiser may copy or merge any call.
#pragma once

#include <llvm/IR/Module.h>

namespace kiln::frontend {

/// Inlines the accessors of views, and all that uses the group. Then gives each call for a shared
/// array a variable of its own.
void inline_intrinsics(llvm::Module& module);

/// Has the optimiser inline each function that leads to a use of the group.
void inline_users_of_group(llvm::Module& module);

/// Inlines each function that leads to `callee`, so that only the entry calls it.
void inline_callers(llvm::Function& callee);

}  // namespace kiln::frontend
