#pragma once

#include <llvm/IR/Function.h>

#include <vector>

#include "frontend/common/arguments.hpp"
#include "ir/module.hpp"

namespace kiln::frontend {

/// `root` and each function that it reaches by direct calls.
std::vector<llvm::Function*> reachable_from(llvm::Function& root);

/// Throws RuleError if optimised code breaks a rule of the kernel language. Code that breaks one on
/// its way to a certain trap, such as printing a message before `abort`, traps there instead. So
/// does code that runs only if an indirect call has one of several targets.
void enforce_rules(llvm::Function& entry, const Arguments& arguments, const ir::Module& builtins);

/// Throws RuleError if a function other than the entry waits for other threads. Expects all that
/// uses the group to have been inlined where it can be.
void refuse_cooperation_in_recursion(llvm::Function& entry);

/// Throws RuleError if a kernel that is launched over an extent uses its group. Expects code that
/// has not been optimised, where an unused index is still asked for. Uses behind an indirect call
/// are left to `enforce_rules`.
void refuse_groups_without_launch(llvm::Function& entry);

}  // namespace kiln::frontend
