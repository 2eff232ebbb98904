// How the stages of the front end pass facts to each other inside LLVM IR.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <string>

namespace kiln::frontend {

/// On a function: its name for people. On a global that kernels cannot use: that, and why not.
inline constexpr llvm::StringLiteral name_attribute = "kiln.name";
inline constexpr llvm::StringLiteral problem_attribute = "kiln.problem";

/// On a global that stands for shared memory.
inline constexpr llvm::StringLiteral shared_attribute = "kiln.shared";

/// A call that stands where the source had a `try`. It is an error if it survives optimisation.
inline constexpr llvm::StringLiteral catch_marker = "kiln.catch";

/// Replaces `first` and the rest of its block with a trap.
llvm::CallInst& trap_at(llvm::Instruction& first, const std::string& message,
                        llvm::ArrayRef<llvm::Value*> operands = {});

/// Marks a trap that stands for a kiln_check, and so is in the checked variant alone.
void mark_as_check(llvm::CallInst& trap);
bool is_check(const llvm::Instruction& trap);

bool is_trap(const llvm::Instruction& instruction);
std::string trap_message(const llvm::Instruction& trap);

/// The name of the function that an instruction calls directly, if it does.
llvm::StringRef callee_name(const llvm::Instruction& instruction);

std::vector<llvm::CallInst*> calls_to(llvm::Module& module, llvm::StringRef symbol);

/// A list that stays valid while the function is changed.
template <class Kind = llvm::Instruction>
std::vector<llvm::WeakVH> all_of_kind(llvm::Function& function) {
  std::vector<llvm::WeakVH> found;
  for (llvm::BasicBlock& block : function) {
    for (llvm::Instruction& instruction : block) {
      if (llvm::isa<Kind>(instruction)) found.emplace_back(&instruction);
    }
  }
  return found;
}

/// Visits each instruction of a kind that is there now, unless an earlier visit has deleted it.
template <class Kind>
void for_each(llvm::Function& function, auto visit) {
  for (const llvm::WeakVH& handle : all_of_kind<Kind>(function)) {
    if (handle) visit(*llvm::cast<Kind>(handle));
  }
}

/// Deletes an instruction. Its uses get `value`.
void replace(llvm::Instruction& instruction, llvm::Value* value);

}  // namespace kiln::frontend
