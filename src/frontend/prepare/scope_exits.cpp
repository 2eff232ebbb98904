#include "frontend/prepare/scope_exits.hpp"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

#include <vector>

namespace kiln::frontend {

using namespace llvm;

namespace {

constexpr int most_scopes = 64;

/// Whether it only ever holds constants, and is read only to switch on.
bool is_destination(const AllocaInst& variable) {
  return variable.getAllocatedType()->isIntegerTy(32) &&
         all_of(variable.users(), [](const User* user) {
           if (const auto* store = dyn_cast<StoreInst>(user))
             return isa<ConstantInt>(store->getValueOperand());
           const auto* load = dyn_cast<LoadInst>(user);
           return load && load->isSimple() && load->hasOneUse() &&
                  isa<SwitchInst>(load->user_back());
         });
}

/// Where a block leads after that store, if it does no more than end lifetimes on the way.
BasicBlock* next_after(BasicBlock& block, StoreInst& store) {
  const Value* loaded = nullptr;
  bool ends_scope = false;  // A switch of the user's own, as in a state machine, is left alone.
  for (Instruction& instruction : block) {
    const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
    if (intrinsic && intrinsic->getIntrinsicID() == Intrinsic::lifetime_end) {
      ends_scope = true;
    } else if (ends_scope && isa<LoadInst>(instruction) && instruction.hasOneUse() &&
               instruction.getOperand(0) == store.getPointerOperand() &&
               instruction.user_back() == block.getTerminator()) {
      loaded = &instruction;
    } else if (auto* choice = dyn_cast<SwitchInst>(&instruction); choice && loaded) {
      return choice->findCaseValue(cast<ConstantInt>(store.getValueOperand()))->getCaseSuccessor();
    } else {
      return instruction.isTerminator() ? block.getSingleSuccessor() : nullptr;
    }
  }
  return nullptr;
}

/// Only a block that switches is worth passing, and those before it.
bool straighten(StoreInst& store) {
  BasicBlock& start = *store.getParent();
  BasicBlock* target = nullptr;
  std::vector<BasicBlock*> passed;
  std::size_t needed = 0;
  if (!store.getNextNode()->isTerminator() || !start.getSingleSuccessor()) return false;
  for (BasicBlock* block = start.getSingleSuccessor(); passed.size() < most_scopes;) {
    BasicBlock* next = next_after(*block, store);
    if (!next || !next->phis().empty()) break;
    passed.push_back(block);
    if (isa<SwitchInst>(block->getTerminator())) {
      target = next;
      needed = passed.size();
    }
    block = next;
  }
  if (!target) return false;
  Instruction& jump = *start.getTerminator();
  for (BasicBlock* block : ArrayRef(passed).take_front(needed)) {
    for (const Instruction& end : *block) {
      if (isa<IntrinsicInst>(end)) end.clone()->insertBefore(jump.getIterator());
    }
  }
  jump.setSuccessor(0, target);
  return true;
}

}  // namespace

void straighten_scope_exits(Function& function) {
  if (function.isDeclaration()) return;
  bool changed = false;
  for (Instruction& instruction : function.getEntryBlock()) {
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (!variable || !is_destination(*variable)) continue;
    for (User* user : variable->users()) {
      if (auto* store = dyn_cast<StoreInst>(user)) changed |= straighten(*store);
    }
  }
  if (changed) removeUnreachableBlocks(function);
}

}  // namespace kiln::frontend
