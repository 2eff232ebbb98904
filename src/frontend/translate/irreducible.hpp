#pragma once

#include <llvm/IR/Function.h>

namespace kiln::frontend {

/// Gives each cycle that has several ways in a new header, which switches to the one that was
/// meant. No block is copied.
///
/// LLVM has a pass for this, but in version 22 it loses values when such cycles nest.
void make_reducible(llvm::Function& function);

}  // namespace kiln::frontend
