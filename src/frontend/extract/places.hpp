// The debug back end knows a barrier or a shared array by the calls that lead to it. So the host's
// compiler must not copy, merge or drop those calls, and leaves the functions with them
// unoptimised.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

#include "frontend/extract/program.hpp"

namespace kiln::frontend {

/// How the symbols of a detail::Entry start, if its kernel is launched over Groups.
inline constexpr llvm::StringLiteral entry_over_groups = "_ZN4kiln6detail5EntryINS0_7NoIndexE";

/// Those of a unit's functions that lead to one, and those that run in a group and call into
/// another unit, where there may be one. Expects all their bodies to have been read.
llvm::SetVector<const llvm::Function*> functions_to_keep_in_place(const llvm::Module& unit);

/// A function on a way from `entry` to a shared array that its unit gave no reason to keep in
/// place, if there is one.
const llvm::Function* find_function_out_of_place(Program& program, llvm::Function& entry);

}  // namespace kiln::frontend
