// What sets a kernel's checked variant apart from the other. Both come after inline_intrinsics.
#pragma once

#include <llvm/IR/Module.h>

#include "image/kernel_image.hpp"

namespace kiln::frontend {

/// Traps where a check of the headers fails, an integer is divided by zero, or a float does not fit
/// the integer that it is converted to. The entry is named "kernel".
void keep_checks(llvm::Module& module, const ArgumentLayout& layout);

/// Leaves only those of kiln_require.
void drop_checks(llvm::Module& module);

}  // namespace kiln::frontend
