#include "backends/cpu/module/skip_empty_masks.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <vector>

namespace kiln::cpu {
namespace {

using namespace llvm;

/// The operands of a load are (pointer, mask, what inactive lanes get), and those of a store are
/// (value, pointer, mask).
Value* mask_of(const IntrinsicInst& call) {
  switch (call.getIntrinsicID()) {
    case Intrinsic::masked_gather:
    case Intrinsic::masked_load: return call.getArgOperand(1);
    case Intrinsic::masked_scatter:
    case Intrinsic::masked_store: return call.getArgOperand(2);
    default: return nullptr;
  }
}

std::vector<IntrinsicInst*> find_masked_accesses(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  std::vector<IntrinsicInst*> accesses;
  for (BasicBlock& block : function) {
    const Loop* loop = loops.getLoopFor(&block);
    if (!loop || !getBooleanLoopAttribute(loop, "llvm.loop.isvectorized")) continue;
    for (Instruction& instruction : block) {
      auto* call = dyn_cast<IntrinsicInst>(&instruction);
      const Value* mask = call ? mask_of(*call) : nullptr;
      if (mask && !isa<Constant>(mask)) accesses.push_back(call);
    }
  }
  return accesses;
}

void guard(IntrinsicInst& access) {
  BasicBlock* before = access.getParent();
  IRBuilder<> build(&access);
  Value* is_needed = build.CreateOrReduce(mask_of(access));
  Instruction* jump = SplitBlockAndInsertIfThen(is_needed, &access, /*Unreachable=*/false);
  if (!access.use_empty()) {
    build.SetInsertPoint(&access);
    PHINode* loaded = build.CreatePHI(access.getType(), 2);
    access.replaceAllUsesWith(loaded);
    loaded->addIncoming(&access, jump->getParent());
    loaded->addIncoming(access.getArgOperand(2), before);
  }
  access.moveBefore(jump->getIterator());
}

}  // namespace

void skip_empty_masks(Module& module) {
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    for (IntrinsicInst* access : find_masked_accesses(function)) guard(*access);
  }
}

}  // namespace kiln::cpu
