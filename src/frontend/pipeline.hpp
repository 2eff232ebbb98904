#pragma once

#include <llvm/IR/Module.h>

#include "frontend/common/arguments.hpp"
#include "frontend/translate/symbols.hpp"

namespace kiln::frontend {

/// The way from an extracted module to IR. The module's functions with external linkage are its
/// roots. Each step throws RuleError for what a kernel may not do.
void optimize_and_check(llvm::Module& module, const Arguments& arguments,
                        const ir::Module& builtins);

/// Translates the roots and all that they call. Given the layout of its arguments, the one root
/// becomes a kernel's entry.
void translate(llvm::Module& module, Symbols& symbols, const ir::Module& builtins,
               const ArgumentLayout* layout = nullptr);

}  // namespace kiln::frontend
