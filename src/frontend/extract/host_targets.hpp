// An object that the host made may be of any class in the program, and a pointer that it supplies
// may be to any function whose address the program takes.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

#include <set>
#include <tuple>
#include <vector>

#include "frontend/common/vtables.hpp"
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
  void add_targets(const llvm::CallBase& call);
  void add_member_targets(const llvm::Instruction& read);
  void add_virtual_target(const AddressPoint& point, llvm::Function& target);
  void add_pointees(const llvm::CallBase& call);
  void add_classes(llvm::function_ref<bool(const AddressPoint&)> is_wanted);
  const std::vector<AddressPoint>& all_points();

  Program& program_;
  std::vector<AddressPoint> all_points_;
  /// By their types, their attributes, which include a virtual call's slot, and their classes.
  std::set<std::tuple<llvm::FunctionType*, void*, const llvm::Metadata*>> calls_seen_;
  llvm::SetVector<llvm::GlobalVariable*> vtables_;
  llvm::SetVector<llvm::Function*> pointees_;
  std::vector<llvm::Function*> added_;
};

}  // namespace kiln::frontend
