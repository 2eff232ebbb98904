// Calls in kiln IR never recurse, and its variables have fixed sizes. What needs more gets it from
// the thread's stack, an array of bytes: frames grow from its start, and arrays of variable length
// from its end.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <vector>

namespace kiln::frontend {

/// Emits the uses of the stack. Until `place_thread_state`, its parts are globals.
class Stack {
 public:
  explicit Stack(llvm::Module& module);

  llvm::Value* at(llvm::IRBuilder<>& build, llvm::Value* offset) const;
  /// Traps unless the frames may take so many bytes, an i32, beside the arrays.
  void check_room(llvm::Instruction& before, llvm::Value* for_frames) const;

  llvm::GlobalVariable* frame_bytes;  ///< An i32 that is up to date outside a cycle.
  llvm::GlobalVariable* array_bytes;

 private:
  llvm::Constant* bytes_;
};

/// Whether the next has anything to do.
bool needs_stack(llvm::Module& module);

/// Moves each local array that has no fixed place to the stack, and turns recursion into loops.
/// Returns whether there was any of either.
bool lower_to_stack(llvm::Module& module);

}  // namespace kiln::frontend
