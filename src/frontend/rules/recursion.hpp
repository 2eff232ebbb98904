#pragma once

#include <llvm/IR/Instructions.h>

#include <vector>

namespace kiln::frontend {

/// The function that an instruction calls directly, if it has a body.
llvm::Function* defined_callee(const llvm::Instruction& instruction);

/// The calls that close a cycle, among the functions that `root` reaches.
std::vector<llvm::CallInst*> recursive_calls(llvm::Function& root);

/// Functions of which each leads to all, itself included.
using Cycle = std::vector<llvm::Function*>;

/// Each comes after those that it leads to.
std::vector<Cycle> find_cycles(llvm::Module& module);

/// Library code often has a recursive case that its arguments rule out. This inlines the first
/// level of each recursion, so that the optimiser can see as much. Returns whether there was any.
bool peel_recursion(llvm::Function& root);

}  // namespace kiln::frontend
