#pragma once

#include <llvm/IR/Function.h>

namespace kiln::frontend {

/// Rewrites the intrinsics and instructions that kiln IR has no operation for, as simpler ones or
/// as calls to builtins. Expects scalar code.
void expand_operations(llvm::Function& function);

}  // namespace kiln::frontend
