// The debug back end knows a barrier or a shared array by the calls that lead to it. So the host's
// compiler must not copy, merge or drop those calls, and leaves the functions with them
// unoptimised.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

#include "frontend/extract/program.hpp"

namespace kiln::frontend {

/// Those of a unit's functions that lead to one, and those that run in a group and call into
/// another unit, where there may be one. Expects all their bodies to have been read.
llvm::SetVector<const llvm::Function*> functions_to_keep_in_place(const llvm::Module& unit);

/// Those that kernels reach, and that lead to a recursion on values alone. The host's compiler may
/// take it that they end, and drop the calls that would show the debug back end that they do not.
llvm::SetVector<const llvm::Function*> functions_that_may_not_end(llvm::Module& unit);

/// A function on a way from `entry` to a shared array that its unit gave no reason to keep in
/// place, if there is one.
const llvm::Function* find_function_out_of_place(Program& program, llvm::Function& entry);

}  // namespace kiln::frontend
