#pragma once

#include <llvm/IR/Function.h>

namespace kiln::frontend {

/// Does each operation on `_Float16` in a wider type, and rounds its result with the builtins that
/// `Half` uses. What is left of the type is only moved, as 16 bits.
void expand_halves(llvm::Function& function);

}  // namespace kiln::frontend
