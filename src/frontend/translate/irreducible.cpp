#include "frontend/translate/irreducible.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "frontend/common/markers.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

/// The entries of the first cycle that has more than one, looking at outer cycles first.
SmallVector<BasicBlock*> several_entries(Function& function) {
  CycleInfo cycles;
  cycles.compute(function);
  for (const Cycle* outermost : cycles.toplevel_cycles()) {
    for (const Cycle* cycle : depth_first(outermost)) {
      if (!cycle->isReducible()) return to_vector(cycle->entries());
    }
  }
  return {};
}

/// Afterwards no value crosses an edge, so edges can move freely.
std::vector<AllocaInst*> move_values_to_memory(Function& function) {
  std::vector<AllocaInst*> slots;
  for_each<Instruction>(function, [&](Instruction& value) {
    const bool crosses = any_of(value.users(), [&](const User* user) {
      return isa<PHINode>(user) || cast<Instruction>(user)->getParent() != value.getParent();
    });
    if (crosses && !value.getParent()->isEntryBlock()) slots.push_back(DemoteRegToStack(value));
  });
  for_each<PHINode>(function, [&](PHINode& phi) {
    if (AllocaInst* slot = DemotePHIToStack(&phi)) slots.push_back(slot);
  });
  return slots;
}

/// Returns the variable that tells the new header where to go.
AllocaInst* add_header(Function& function, ArrayRef<BasicBlock*> entries) {
  IRBuilder<> build(&function.getEntryBlock().front());
  AllocaInst* destination = build.CreateAlloca(build.getInt32Ty());
  BasicBlock* header = BasicBlock::Create(build.getContext(), "", &function);
  for (const auto& [index, entry] : enumerate(entries)) {
    for (BasicBlock* from : to_vector(predecessors(entry))) {
      if (!is_contained(successors(from), entry)) continue;  // It had several edges there.
      build.SetInsertPoint(BasicBlock::Create(build.getContext(), "", &function));
      build.CreateStore(build.getInt32(index), destination);
      build.CreateBr(header);
      from->getTerminator()->replaceSuccessorWith(entry, build.GetInsertBlock());
    }
  }
  build.SetInsertPoint(header);
  SwitchInst* choice =
      build.CreateSwitch(build.CreateLoad(build.getInt32Ty(), destination), entries.back());
  for (const auto& [index, entry] : enumerate(entries.drop_back())) {
    choice->addCase(build.getInt32(index), entry);
  }
  return destination;
}

}  // namespace

void make_reducible(Function& function) {
  removeUnreachableBlocks(function);
  SmallVector<BasicBlock*> entries = several_entries(function);
  if (entries.empty()) return;
  std::vector<AllocaInst*> slots = move_values_to_memory(function);
  for (; !entries.empty(); entries = several_entries(function)) {
    slots.push_back(add_header(function, entries));
  }
  DominatorTree dominators(function);
  PromoteMemToReg(slots, dominators);
}

}  // namespace kiln::frontend
