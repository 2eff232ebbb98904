#pragma once

#include <llvm/IR/Module.h>

namespace kiln::cpu {

/// Moves stretches of each very long function into functions of their own. Several of LLVM's
/// passes, and its register allocator, take time that grows with the square of a function's length.
void cut_long_functions(llvm::Module& module);

}  // namespace kiln::cpu
