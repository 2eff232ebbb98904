#pragma once

#include <llvm/IR/Function.h>

namespace kiln::frontend {

/// Removes from a fresh copy of a function all that only has a meaning on the host: sanitizers and
/// profiling, unwinding, guards of statics, rounding modes, and the calling convention. Whatever
/// throws or ends the process becomes a trap. This runs before references are followed, so that
/// what only the removed code used is never read.
void strip_host_code(llvm::Function& function);

/// The function of kernel_library that stands for another library's, if any does although that one
/// has source.
std::string replacement_for(llvm::StringRef symbol);

}  // namespace kiln::frontend
