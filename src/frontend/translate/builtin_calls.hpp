#pragma once

#include <llvm/IR/Module.h>

#include "ir/module.hpp"

namespace kiln::frontend {

/// Rewrites calls to builtins from the platform's convention for C to the library's, in which each
/// part of a number is an argument or a result of its own. Wasm and Windows pass pairs of numbers
/// through memory or in one integer, and their long has 32 bits.
void adapt_builtin_calls(llvm::Module& module, const ir::Module& builtins);

}  // namespace kiln::frontend
