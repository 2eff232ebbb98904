// Computed gotos. A label's address belongs to one function, so a copy has a number in its place.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

namespace kiln::frontend {

/// The number, as a pointer that is not null.
llvm::Constant* number_label(const llvm::BlockAddress& label);

/// Replaces the copy of a computed goto with a switch over the numbers of the original's labels.
void switch_over_labels(const llvm::IndirectBrInst& original, llvm::IndirectBrInst& copy);

}  // namespace kiln::frontend
