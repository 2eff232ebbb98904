#pragma once

#include <llvm/IR/Module.h>

#include "frontend/common/arguments.hpp"
#include "frontend/translate/symbols.hpp"

namespace kiln::frontend {

// The way from an extracted module to IR, in order. The module's functions with external linkage
// are its roots. A check throws RuleError for what a kernel may not do.

void optimize(llvm::Module& module, const ir::Module& builtins);

/// For a library, which has no indirect calls and goes from here to `translate`.
void check_each_root(llvm::Module& module, const ir::Module& builtins);

/// For a module with one root, as is the next. Returns whether the kernel chooses among symbols
/// while it runs.
bool make_calls_direct(llvm::Function& entry, const Arguments& arguments);

/// After this comes lower/language.hpp.
void check_and_settle(llvm::Function& entry, const Arguments& arguments,
                      const ir::Module& builtins);

/// Translates the roots and all that they call. Given the layout of its arguments, the one root
/// becomes a kernel's entry.
void translate(llvm::Module& module, Symbols& symbols, const ir::Module& builtins,
               const ArgumentLayout* layout = nullptr);

}  // namespace kiln::frontend
