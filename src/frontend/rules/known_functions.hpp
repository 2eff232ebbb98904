// The functions that a kernel may call although they have no source, and those that it never may.
#pragma once

#include <llvm/IR/Module.h>

#include "ir/module.hpp"

namespace kiln::frontend {

/// Whether it is declared in <kiln/detail/intrinsics.hpp>.
bool is_intrinsic_of_kilns(llvm::StringRef symbol);

/// Whether it allocates or frees.
bool uses_heap(llvm::StringRef symbol);

/// Tells the optimiser what the module's intrinsics and builtins do.
void describe_known_functions(llvm::Module& module, const ir::Module& builtins);

/// Turns each kiln_check into a trap, or removes it. Expects accessors to have been inlined.
void resolve_checks(llvm::Module& module, bool checked);

}  // namespace kiln::frontend
