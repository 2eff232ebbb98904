#include "frontend/lower/stack.hpp"

#include <llvm/ADT/SetVector.h>

#include "frontend/common/markers.hpp"
#include "frontend/lower/cycles.hpp"
#include "frontend/rules/recursion.hpp"
#include "image/thread_memory.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

Value* stack_bytes(IRBuilder<>& build) {
  return build.CreateCall(build.GetInsertBlock()->getModule()->getOrInsertFunction(
      thread_memory::stack.size_function, build.getInt32Ty()));
}

void trap_if_full(Value* is_full, Instruction& before) {
  IRBuilder<> build(&before);
  trap_if(is_full, before, thread_memory::stack_is_full,
          {build.CreateZExt(stack_bytes(build), build.getInt64Ty()), build.getInt64(0)});
}

/// Whether it can run again before its memory is given back.
bool piles_up(const AllocaInst& local) {
  const auto frees = [](const Instruction& each) {
    return callee_name(each).starts_with("llvm.stackrestore");
  };
  SetVector<const BasicBlock*> reached;
  reached.insert(local.getParent());
  for (std::size_t index = 0; index < reached.size(); ++index) {
    if (any_of(*reached[index], frees)) continue;
    if (is_contained(successors(reached[index]), local.getParent())) return true;
    reached.insert_range(successors(reached[index]));
  }
  return false;
}

bool has_no_fixed_place(const Instruction& instruction) {
  const auto* local = dyn_cast<AllocaInst>(&instruction);
  return local && !local->isStaticAlloca() &&
         (!isa<ConstantInt>(local->getArraySize()) || piles_up(*local));
}

void move_to_stack(AllocaInst& local, const Stack& stack) {
  IRBuilder<> build(&local);
  Type* wide = build.getInt64Ty();
  const auto read = [&](GlobalVariable* count) {
    return build.CreateZExt(build.CreateLoad(build.getInt32Ty(), count), wide);
  };
  Value* count = build.CreateBinaryIntrinsic(Intrinsic::umin,
                                             build.CreateZExtOrTrunc(local.getArraySize(), wide),
                                             build.getInt64(1U << 31));
  const std::uint64_t each = local.getDataLayout().getTypeAllocSize(local.getAllocatedType());
  const std::uint64_t slack = local.getAlign().value() - 1;
  Value* end =
      build.CreateAdd(read(stack.array_bytes), build.CreateMul(count, build.getInt64(each)));
  Value* taken = build.CreateAnd(build.CreateAdd(end, build.getInt64(slack)), ~slack);
  Value* room = build.CreateZExt(stack_bytes(build), wide);
  trap_if_full(build.CreateICmpUGT(build.CreateAdd(taken, read(stack.frame_bytes)), room), local);

  build.SetInsertPoint(&local);
  build.CreateStore(build.CreateTrunc(taken, build.getInt32Ty()), stack.array_bytes);
  forget_lifetime(local);
  replace(local,
          stack.at(build, build.CreateTrunc(build.CreateSub(room, taken), build.getInt32Ty())));
}

void lower_arrays(Function& function, const Stack& stack) {
  std::vector<AllocaInst*> arrays;
  for (Instruction& each : instructions(function)) {
    if (has_no_fixed_place(each)) arrays.push_back(cast<AllocaInst>(&each));
  }
  if (arrays.empty()) return;
  IRBuilder<> build(function.getContext());
  for_each<AllocaInst>(function, [&](AllocaInst& local) {  // They must stay in the first block.
    if (local.isStaticAlloca()) local.moveBefore(function.getEntryBlock().begin());
  });
  build.SetInsertPoint(&*find_if(function.getEntryBlock(), [](const Instruction& each) {
    return !isa<AllocaInst>(each) || has_no_fixed_place(each);
  }));
  Value* at_start = build.CreateLoad(build.getInt32Ty(), stack.array_bytes);
  for (AllocaInst* local : arrays) move_to_stack(*local, stack);

  for_each<Instruction>(function, [&](Instruction& each) {
    build.SetInsertPoint(&each);
    if (isa<ReturnInst>(each)) {
      build.CreateStore(at_start, stack.array_bytes);
    } else if (callee_name(each).starts_with("llvm.stacksave")) {
      replace(each, build.CreateIntToPtr(build.CreateLoad(build.getInt32Ty(), stack.array_bytes),
                                         each.getType()));
    } else if (callee_name(each).starts_with("llvm.stackrestore")) {
      replace(each, build.CreateStore(build.CreatePtrToInt(each.getOperand(0), build.getInt32Ty()),
                                      stack.array_bytes));
    }
  });
}

}  // namespace

Stack::Stack(Module& module)
    : frame_bytes(add_thread_variable(module, Type::getInt32Ty(module.getContext()))),
      array_bytes(add_thread_variable(module, Type::getInt32Ty(module.getContext()))),
      bytes_(module.getOrInsertGlobal(thread_memory::stack.symbol,
                                      Type::getInt8Ty(module.getContext()))) {}

Value* Stack::at(IRBuilder<>& build, Value* offset) const {
  return build.CreatePtrAdd(bytes_, offset);
}

void Stack::check_room(Instruction& before, Value* for_frames) const {
  IRBuilder<> build(&before);
  Value* room = stack_bytes(build);
  if (!array_bytes->use_empty()) {
    room = build.CreateSub(room, build.CreateLoad(build.getInt32Ty(), array_bytes));
  }
  trap_if_full(build.CreateICmpUGT(for_frames, room), before);
}

bool needs_stack(Module& module) {
  const auto has_array = [](Function& function) {
    return any_of(instructions(function), has_no_fixed_place);
  };
  return !find_cycles(module).empty() || any_of(module, has_array);
}

bool lower_to_stack(Module& module) {
  if (!needs_stack(module)) return false;
  const Stack stack(module);
  for (Function& function : module) lower_arrays(function, stack);
  for (const Cycle& cycle : find_cycles(module)) turn_into_loop(cycle, stack);
  return true;
}

}  // namespace kiln::frontend
