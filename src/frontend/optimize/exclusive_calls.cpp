#include "frontend/optimize/exclusive_calls.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "frontend/common/markers.hpp"
#include "frontend/optimize/llvm_passes.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;
using Calls = SmallVector<CallInst*>;

/// Calls in one loop that have equally many before them, on the longest path, exclude each other.
std::vector<Calls> exclusive_sets(Function& caller, const Function& callee) {
  const DominatorTree dominators(caller);
  const LoopInfo loops(dominators);
  MapVector<std::pair<const Loop*, unsigned>, Calls> by_place;
  DenseMap<const BasicBlock*, unsigned> calls_by_end;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&caller)) {
    unsigned calls = 0;
    for (const BasicBlock* earlier : predecessors(block)) {
      calls = std::max(calls, calls_by_end.lookup(earlier));
    }
    for (Instruction& instruction : *block) {
      auto* call = dyn_cast<CallInst>(&instruction);
      if (call && call->getCalledFunction() == &callee)
        by_place[{loops.getLoopFor(block), calls++}].push_back(call);
    }
    calls_by_end[block] = calls;
  }
  std::vector<Calls> sets;
  for (const auto& [place, calls] : by_place) {
    if (calls.size() > 1) sets.push_back(calls);
  }
  return sets;
}

/// Each jumps to a new block that has the one call, and that then goes back to where it came from.
void merge(const Calls& calls) {
  CallInst& first = *calls.front();
  IRBuilder<> build(BasicBlock::Create(first.getContext(), "", first.getFunction()));
  BasicBlock* common = build.GetInsertBlock();
  PHINode* origin = build.CreatePHI(build.getInt32Ty(), calls.size());
  SmallVector<Value*> arguments;
  for (const Value* argument : first.args()) {
    arguments.push_back(build.CreatePHI(argument->getType(), calls.size()));
  }
  CallInst* merged = build.CreateCall(first.getCalledFunction(), arguments);
  merged->setDebugLoc(first.getDebugLoc());
  merged->setCannotDuplicate();  // Or tidying would undo this.
  SwitchInst* way_back = nullptr;
  for (const auto [number, call] : enumerate(calls)) {
    BasicBlock* before = call->getParent();
    BasicBlock* after = before->splitBasicBlock(call);
    before->getTerminator()->setSuccessor(0, common);
    origin->addIncoming(build.getInt32(number), before);
    for (const auto [phi, argument] : zip(arguments, call->args())) {
      cast<PHINode>(phi)->addIncoming(argument, before);
    }
    if (way_back) {
      way_back->addCase(build.getInt32(number), after);
    } else {
      way_back = build.CreateSwitch(origin, after);
    }
    replace(*call, merged);
  }
}

/// A value from before one of the calls now needs a phi to reach its uses after it.
void reconnect_values(Function& function) {
  const DominatorTree dominators(function);
  for_each<Instruction>(function, [&](Instruction& value) {
    SmallVector<Use*> cut_off;
    const auto is_cut_off = [&](const Use& use) { return !dominators.dominates(&value, use); };
    if (none_of(value.uses(), is_cut_off)) return;
    if (auto* local = dyn_cast<AllocaInst>(&value)) forget_lifetime(*local);
    append_range(cut_off, make_pointer_range(make_filter_range(value.uses(), is_cut_off)));
    SSAUpdater updater;
    updater.Initialize(value.getType(), "");
    updater.AddAvailableValue(value.getParent(), &value);
    for (Use* use : cut_off) updater.RewriteUse(*use);
  });
}

}  // namespace

void merge_exclusive_calls(Function& caller, const Function& callee) {
  const std::vector<Calls> sets = exclusive_sets(caller, callee);
  if (sets.empty()) return;
  for (const Calls& calls : sets) merge(calls);
  reconnect_values(caller);
  join_equal_branches(caller);
  for_each<CallInst>(caller, [](CallInst& call) { call.removeFnAttr(Attribute::NoDuplicate); });
}

}  // namespace kiln::frontend
