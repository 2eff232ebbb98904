// Kernels have no long double, but the standard library passes through it in a few places.
#pragma once

#include <llvm/IR/Module.h>

namespace kiln::frontend {

/// Evaluates logl and the like on constants, which LLVM cannot, gives nexttoward a double where
/// that is what it was widened from, and narrows products by constants. Returns whether anything
/// changed.
bool remove_long_double_calls(llvm::Module& module);

}  // namespace kiln::frontend
