#pragma once

#include <llvm/IR/Module.h>

#include "ir/module.hpp"

namespace kiln::frontend {

/// Rewrites a wasm32 module's calls to builtins to suit the library, which has x86-64's ABI. In
/// wasm32, long and size_t have 32 bits, and complex numbers and quotients travel through memory.
void adapt_builtin_calls(llvm::Module& module, const ir::Module& builtins);

}  // namespace kiln::frontend
