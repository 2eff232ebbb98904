// The calls that allocate and free stay as they are until LLVM has removed those that it can. The
// rest go to the allocator of kernel_library/heap.hpp.
#pragma once

#include <llvm/IR/Module.h>

namespace kiln::frontend {

/// Returns whether any of them allocates.
bool link_heap(llvm::Module& module);

}  // namespace kiln::frontend
