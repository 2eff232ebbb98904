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

/// On a table of virtual functions. On that, and on a function whose address the source takes: its
/// number among the kernel's symbols. See lower/dispatch.hpp.
inline constexpr llvm::StringLiteral vtable_attribute = "kiln.vtable";
inline constexpr llvm::StringLiteral symbol_attribute = "kiln.symbol";
std::optional<std::uint32_t> symbol_number(const llvm::GlobalVariable& global);

/// On a call of one of the functions that an indirect call may lead to.
inline constexpr llvm::StringLiteral uncertain_attribute = "kiln.uncertain";
bool is_uncertain(const llvm::CallBase& call);

/// A call that is given a pointer which is none of the symbols that it could be. It never returns.
inline constexpr llvm::StringLiteral unknown_code_marker = "kiln.unknown_code";

/// Globals that list what the optimiser must keep as it is, though nothing calls it yet: the
/// `heap_functions` in their order, and the symbols that only the host's pointers lead to.
inline constexpr llvm::StringLiteral allocator_name = "kiln.allocator";
inline constexpr llvm::StringLiteral host_targets_name = "kiln.host_targets";

/// On a global of which each thread has its own.
inline constexpr llvm::StringLiteral thread_attribute = "kiln.thread";
/// It starts as zero.
llvm::GlobalVariable* add_thread_variable(llvm::Module& module, llvm::Type* type);

/// Whether a plain pointer may lead to it: one that is in no table of virtual functions.
bool is_pointed_to(const llvm::Function& function);

/// Removes the calls that tell when it is in use, so that any pointer may take its place.
void forget_lifetime(llvm::AllocaInst& local);

inline constexpr llvm::StringLiteral trap_function = "kiln.trap";

/// Replaces `first` and the rest of its block with a trap.
llvm::CallInst& trap_at(llvm::Instruction& first, const std::string& message,
                        llvm::ArrayRef<llvm::Value*> operands = {});

/// Adds a trap ahead of an instruction, whose block is split there.
void trap_if(llvm::Value* condition, llvm::Instruction& before, const std::string& message,
             llvm::ArrayRef<llvm::Value*> operands = {});

/// For any text: the `T{0}` of an assertion must not pass for a trap's operand.
std::string as_site_message(std::string_view text);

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
