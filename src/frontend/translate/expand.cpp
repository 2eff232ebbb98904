#include "frontend/translate/expand.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/IntegerDivision.h>

#include "frontend/common/known_functions.hpp"
#include "frontend/common/markers.hpp"
#include "frontend/translate/expand_atomics.hpp"
#include "frontend/translate/expand_floats.hpp"
#include "frontend/translate/expand_halves.hpp"
#include "frontend/translate/expand_integers.hpp"
#include "frontend/translate/print_calls.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

/// Up to this many loads and stores stand for a memcpy or memset. More would be a loop.
constexpr std::uint64_t most_unrolled_accesses = 32;

void expand_memory_intrinsic(MemIntrinsic& call) {
  IRBuilder<> build(&call);
  auto* transfer = dyn_cast<MemTransferInst>(&call);
  const Align to = call.getDestAlign().valueOrOne();
  const Align from = transfer ? transfer->getSourceAlign().valueOrOne() : to;
  const std::uint64_t step = std::min({to, from, Align(8)}).value();
  const std::optional<APInt> length = call.getLengthInBytes();
  if (!length || length->ugt(most_unrolled_accesses * step)) {
    const char* name = isa<MemCpyInst>(call) ? "memcpy" : transfer ? "memmove" : "memset";
    Value* source = transfer ? transfer->getRawSource()
                             : build.CreateZExt(call.getArgOperand(1), build.getInt32Ty());
    Value* size =
        build.CreateZExtOrTrunc(call.getLength(), build.getIntPtrTy(call.getDataLayout()));
    call_builtin(build, name, build.getPtrTy(), {call.getRawDest(), source, size});
    call.eraseFromParent();
    return;
  }

  // All loads come first, so the two sides may overlap.
  std::vector<std::pair<std::uint64_t, Value*>> pieces;
  const auto at = [&](Value* base, std::uint64_t offset) {
    return build.CreatePtrAdd(base, build.getInt64(offset));
  };
  for (std::uint64_t offset = 0, size = step; offset < length->getZExtValue(); offset += size) {
    while (offset + size > length->getZExtValue()) size /= 2;
    Type* type = build.getIntNTy(8 * size);
    pieces.emplace_back(
        offset, transfer ? build.CreateAlignedLoad(type, at(transfer->getRawSource(), offset),
                                                   commonAlignment(from, offset), call.isVolatile())
                         : build.CreateMul(build.CreateZExt(call.getArgOperand(1), type),
                                           build.getInt(APInt::getSplat(8 * size, APInt(8, 1)))));
  }
  for (const auto& [offset, value] : pieces) {
    build.CreateAlignedStore(value, at(call.getRawDest(), offset), commonAlignment(to, offset),
                             call.isVolatile());
  }
  call.eraseFromParent();
}

void expand_wide_division(BinaryOperator& operation) {
  if (!operation.isIntDivRem() || operation.getType()->getScalarSizeInBits() <= 64) return;
  const unsigned opcode = operation.getOpcode();
  if (opcode == Instruction::SDiv || opcode == Instruction::UDiv) {
    expandDivision(&operation);
  } else {
    expandRemainder(&operation);
  }
}

/// kiln IR has no `freeze`, so what one guards must not be poison in the first place: the cpu back
/// end hands no_signed_wrap back to LLVM.
void clear_poison_behind(FreezeInst& freeze, SmallPtrSetImpl<Instruction*>& cleared) {
  for (SmallVector<Value*> pending{freeze.getOperand(0)}; !pending.empty();) {
    auto* source = dyn_cast<Instruction>(pending.pop_back_val());
    if (!source || source->mayReadFromMemory() || !cleared.insert(source).second) continue;
    source->dropPoisonGeneratingFlags();
    append_range(pending, source->operand_values());
  }
}

}  // namespace

void expand_operations(Function& function) {
  expand_atomics(function);
  expand_halves(function);  // After atomics, which add arithmetic.
  split_print_calls(function);
  for_each<MemIntrinsic>(function, expand_memory_intrinsic);
  for_each<Instruction>(function, [](Instruction& instruction) {
    IRBuilder<> build(&instruction);
    Value* result = expand_float_operation(build, instruction);
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction); call && !result) {
      result = expand_integer_intrinsic(build, *call);
    }
    if (result) replace(instruction, result);
  });
  SmallPtrSet<Instruction*, 32> cleared;
  for_each<FreezeInst>(function, [&](FreezeInst& freeze) { clear_poison_behind(freeze, cleared); });
  for_each<BinaryOperator>(function, expand_wide_division);
}

}  // namespace kiln::frontend
