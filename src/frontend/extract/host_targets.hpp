// An object that the host made may be of any class in the program, and a pointer that it supplies
// may be to any function whose address the program takes.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

#include <set>
#include <utility>
#include <vector>

#include "frontend/extract/program.hpp"

namespace kiln::frontend {

/// Those of them that some functions could make use of.
class HostTargets {
 public:
  explicit HostTargets(Program& program) : program_(program) {}

  /// Gives the functions that the indirect calls of a fresh copy add to the ones found so far.
  std::vector<llvm::Function*> add_needs_of(const llvm::Function& copy);

  const llvm::SetVector<llvm::GlobalVariable*>& vtables() const { return vtables_; }
  /// The targets that a plain pointer may lead to.
  const llvm::SetVector<llvm::Function*>& pointees() const { return pointees_; }

 private:
  static constexpr std::int64_t any_slot = -1;

  void add_virtual_targets(std::int64_t slot, llvm::FunctionType* type);
  void add_pointees(llvm::FunctionType* type);
  void add_all_classes();
  const std::vector<llvm::GlobalVariable*>& all_vtables();

  Program& program_;
  std::vector<llvm::GlobalVariable*> all_vtables_;
  std::set<std::pair<std::int64_t, llvm::FunctionType*>> slots_seen_;
  std::set<llvm::FunctionType*> types_seen_;
  llvm::SetVector<llvm::GlobalVariable*> vtables_;
  llvm::SetVector<llvm::Function*> pointees_;
  std::vector<llvm::Function*> added_;
};

}  // namespace kiln::frontend
