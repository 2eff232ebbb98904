// kiln IR has no global that a thread may write, and only its entry has the arguments and the
// thread's place. So the entry makes or finds all such things, and passes them down to the
// functions that need them.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>

#include "frontend/common/arguments.hpp"

namespace kiln::frontend {

class ThreadState {
 public:
  explicit ThreadState(llvm::Function& entry);

  /// Emits ahead of all else in the entry.
  llvm::IRBuilder<>& at_start() { return start_; }
  bool is_at_start(const llvm::Use& use) const;

  /// A constant that any function may use for a pointer or an integer from there. Nothing may be
  /// optimised until `pass_down`.
  llvm::Constant* share(llvm::Value* value);

  /// Makes each symbol of lower/dispatch.hpp a number, or the address that the arguments have for
  /// it.
  void give_symbols_values(const Arguments& arguments);

  /// Passes down what is shared, each thread's variables, its stack and heap, and what functions
  /// that could not be inlined ask about the group.
  void pass_down();

 private:
  void share_group();
  void share_thread_memory();
  void share_thread_variables();
  void initialise(llvm::AllocaInst& local, llvm::Constant& value);

  llvm::Function& entry_;
  llvm::IRBuilder<> start_;
  llvm::MapVector<llvm::GlobalVariable*, llvm::Value*> shared_;
};

}  // namespace kiln::frontend
