#pragma once

#include <llvm/IR/Module.h>

namespace kiln::cpu {

/// Branches around each masked access that LLVM's loop vectoriser has made, when no lane is
/// active. It turns `if (i >= n - 2) edge[n - 1 - i] = x` into a store that every iteration runs,
/// mostly with an empty mask and an address far outside the buffer. Such a store is never free, and
/// some processors take hundreds of cycles over it if the page is not mapped.
///
/// kiln's own vectoriser never runs an access with an empty mask, so its code is left alone.
void skip_empty_masks(llvm::Module& module);

}  // namespace kiln::cpu
