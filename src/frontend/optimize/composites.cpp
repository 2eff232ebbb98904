#include "frontend/optimize/composites.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/ModRef.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "frontend/common/markers.hpp"
#include "frontend/rules/recursion.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

bool is_composite(Function& function, const Cycle& cycle) {
  SmallVector<CallInst*> inner;
  for (Instruction& instruction : instructions(function)) {
    if (is_contained(cycle, defined_callee(instruction)))
      inner.push_back(cast<CallInst>(&instruction));
  }
  if (inner.size() != 1 || !is_uncertain(*inner[0])) return false;
  const DominatorTree dominators(function);
  return LoopInfo(dominators).getLoopFor(inner[0]->getParent()) != nullptr;
}

MemoryEffects writes_to_arguments() {
  return MemoryEffects::readOnly() | MemoryEffects::inaccessibleOrArgMemOnly();
}

/// It takes that to hold for its own function.
bool writes_only_to_arguments(const Instruction& instruction) {
  const auto is_own = [](const Value* pointer) {
    return isa<AllocaInst, Argument>(getUnderlyingObject(pointer));
  };
  if (!instruction.mayWriteToMemory()) return true;
  if (const auto* store = dyn_cast<StoreInst>(&instruction))
    return store->isSimple() && is_own(store->getPointerOperand());
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (!call) return false;
  const bool is_known = call->getCalledFunction() == call->getFunction() ||
                        (call->getMemoryEffects() | writes_to_arguments()) == writes_to_arguments();
  return is_known && all_of(call->args(), [&](const Use& argument) {
           return !argument->getType()->isPointerTy() ||
                  call->onlyReadsMemory(argument.getOperandNo()) || is_own(argument);
         });
}

}  // namespace

bool peel_composites(Module& module) {
  std::vector<CallInst*> first_calls;
  for (const Cycle& cycle : find_cycles(module)) {
    for (Function* function : cycle) {
      if (!is_composite(*function, cycle)) continue;
      for (User* user : function->users()) {
        auto* call = dyn_cast<CallInst>(user);
        if (call && !is_contained(cycle, call->getFunction())) first_calls.push_back(call);
      }
    }
  }
  for (CallInst* call : first_calls) {
    InlineFunctionInfo effects;
    static_cast<void>(InlineFunction(*call, effects));
  }
  return !first_calls.empty();
}

void infer_writes_of_recursion(Module& module) {
  for (const Cycle& cycle : find_cycles(module)) {
    Function& function = *cycle.front();
    if (cycle.size() == 1 && all_of(instructions(function), writes_only_to_arguments)) {
      function.setMemoryEffects(function.getMemoryEffects() & writes_to_arguments());
    }
  }
}

}  // namespace kiln::frontend
