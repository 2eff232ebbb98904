#include "frontend/optimize/call_tables.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>

#include "frontend/common/markers.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

struct Entry {
  std::uint64_t offset;
  Function* function;
};

std::vector<Entry> entries_of_type(GlobalVariable& table, const FunctionType* type) {
  const DataLayout& data = table.getDataLayout();
  const std::uint64_t size = data.getTypeAllocSize(table.getValueType());
  std::vector<Entry> entries;
  for (std::uint64_t offset = 0; offset < size; offset += data.getPointerSize()) {
    auto* function = dyn_cast_or_null<Function>(ConstantFoldLoadFromConst(
        table.getInitializer(), table.getType(), APInt(64, offset), data));
    if (function && function->getFunctionType() == type) entries.push_back({offset, function});
  }
  return entries;
}

void replace_with_switch(CallInst& call, Value* offset, const std::vector<Entry>& entries) {
  BasicBlock* before = call.getParent();
  BasicBlock* after = before->splitBasicBlock(&call);
  before->getTerminator()->eraseFromParent();
  IRBuilder<> build(&call);
  PHINode* result = call.use_empty() ? nullptr : build.CreatePHI(call.getType(), entries.size());

  BasicBlock* no_function = BasicBlock::Create(call.getContext(), "", call.getFunction(), after);
  build.SetInsertPoint(no_function);
  build.CreateUnreachable();
  build.SetInsertPoint(before);
  SwitchInst* choice = build.CreateSwitch(offset, no_function);
  for (const Entry& entry : entries) {
    BasicBlock* block = BasicBlock::Create(call.getContext(), "", call.getFunction(), after);
    choice->addCase(ConstantInt::get(cast<IntegerType>(offset->getType()), entry.offset), block);
    build.SetInsertPoint(block);
    CallInst* direct = build.Insert(cast<CallInst>(call.clone()));
    direct->setCalledFunction(entry.function);
    build.CreateBr(after);
    if (result) result->addIncoming(direct, block);
  }
  replace(call, result);
}

bool resolve(CallInst& call) {
  auto* load = dyn_cast<LoadInst>(call.getCalledOperand());
  if (!load) return false;
  Value* place = load->getPointerOperand();
  auto* table = dyn_cast<GlobalVariable>(getUnderlyingObject(place));
  if (!table || !table->isConstant() || !table->hasInitializer()) return false;
  const std::vector<Entry> entries = entries_of_type(*table, call.getFunctionType());
  if (entries.empty()) return false;

  IRBuilder<> build(&call);
  replace_with_switch(call, build.CreatePtrDiff(build.getInt8Ty(), place, table), entries);
  return true;
}

}  // namespace

bool resolve_call_tables(Module& module) {
  bool changed = false;
  for (Function& function : module) {
    for_each<CallInst>(function, [&](CallInst& call) { changed |= resolve(call); });
  }
  return changed;
}

}  // namespace kiln::frontend
