#include "frontend/extract/labels.hpp"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/IRBuilder.h>

namespace kiln::frontend {
namespace {

using namespace llvm;

ConstantInt* number_of(const BasicBlock& label) {
  return ConstantInt::get(Type::getInt32Ty(label.getContext()),
                          1 + std::distance(label.getParent()->begin(), label.getIterator()));
}

}  // namespace

Constant* number_label(const BlockAddress& label) {
  return ConstantExpr::getIntToPtr(number_of(*label.getBasicBlock()), label.getType());
}

void switch_over_labels(const IndirectBrInst& original, IndirectBrInst& copy) {
  BasicBlock* no_label = BasicBlock::Create(copy.getContext(), "", copy.getFunction());
  IRBuilder<>(no_label).CreateUnreachable();
  IRBuilder<> build(&copy);
  SwitchInst* choice =
      build.CreateSwitch(build.CreatePtrToInt(copy.getAddress(), build.getInt32Ty()), no_label);
  SmallPtrSet<const BasicBlock*, 16> seen;
  for (const auto& [label, target] : zip(original.successors(), copy.successors())) {
    if (seen.insert(label).second) {
      choice->addCase(number_of(*label), target);
    } else {
      target->removePredecessor(copy.getParent(), /*KeepOneInputPHIs=*/true);
    }
  }
  copy.eraseFromParent();
}

}  // namespace kiln::frontend
