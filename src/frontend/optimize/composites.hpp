// A list of shapes is itself a shape, so its loop over virtual calls may recurse, though it seldom
// does. Such a function is a *composite*. Its first level should be as fast as any other loop.
#pragma once

#include <llvm/IR/Module.h>

namespace kiln::frontend {

/// Inlines that level of each, which then needs no stack. Expects dispatched calls to be
/// `uncertain` still. Returns whether there was any.
bool peel_composites(llvm::Module& module);

/// LLVM takes a function that passes itself a loaded pointer to write through it, even if that
/// parameter is only read. This finds those that write only through their arguments, so that loads
/// can be hoisted past their calls.
void infer_writes_of_recursion(llvm::Module& module);

}  // namespace kiln::frontend
