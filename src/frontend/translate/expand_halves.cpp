#include "frontend/translate/expand_halves.hpp"

#include <llvm/IR/Module.h>

#include "frontend/common/known_functions.hpp"
#include "frontend/common/markers.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

bool is_half(const Value* value) { return value->getType()->isHalfTy(); }

bool computes_with_halves(const Instruction& instruction) {
  if (!is_half(&instruction) && none_of(instruction.operand_values(), is_half)) return false;
  // A test of the class looks at bits, and a subnormal half is a normal float.
  if (const auto* call = dyn_cast<IntrinsicInst>(&instruction)) {
    return call->getIntrinsicID() != Intrinsic::is_fpclass;
  }
  return isa<UnaryOperator, BinaryOperator, FCmpInst, CastInst>(instruction) &&
         !isa<BitCastInst>(instruction);
}

class HalfExpander {
 public:
  explicit HalfExpander(Instruction& instruction)
      : instruction_(instruction),
        call_(dyn_cast<IntrinsicInst>(&instruction)),
        build_(&instruction) {}

  Value* run() {
    Value* first = instruction_.getOperand(0);
    if (isa<UnaryOperator>(instruction_)) return from_bits(build_.CreateXor(bits_of(first), sign));
    if (is(Intrinsic::fabs)) return from_bits(build_.CreateAnd(bits_of(first), sign - 1));
    if (isa<FPExtInst>(instruction_)) return widened(first, instruction_.getType());
    if (isa<FPTruncInst>(instruction_)) return rounded(first);

    // A float has over twice the digits, so only an fma could tell that it was rounded twice.
    Type* wide = is(Intrinsic::fma) ? build_.getDoubleTy() : build_.getFloatTy();
    SmallVector<Value*> operands(call_ ? call_->args() : instruction_.operands());
    for (Value*& operand : operands) {
      if (is_half(operand)) operand = widened(operand, wide);
    }
    if (!is_half(&instruction_)) return repeated(instruction_.getType(), operands);
    return rounded(repeated(wide, operands));
  }

 private:
  static constexpr std::uint64_t sign = 0x8000;

  bool is(Intrinsic::ID id) const { return call_ && call_->getIntrinsicID() == id; }

  Value* repeated(Type* result, ArrayRef<Value*> operands) {
    if (call_) return build_.CreateIntrinsic(result, call_->getIntrinsicID(), operands);
    Instruction* copy = instruction_.clone();
    for (const auto [index, operand] : enumerate(operands)) copy->setOperand(index, operand);
    copy->mutateType(result);
    return build_.Insert(copy);
  }

  Value* widened(Value* half, Type* type) {
    Value* bits = build_.CreateZExt(bits_of(half), build_.getInt32Ty());
    return build_.CreateFPExt(
        call_builtin(build_, "kiln_half_to_float", build_.getFloatTy(), {bits}), type);
  }

  Value* rounded(Value* number) {
    const char* name =
        number->getType()->isFloatTy() ? "kiln_float_to_half" : "kiln_double_to_half";
    Value* bits = call_builtin(build_, name, build_.getInt32Ty(), {number});
    return from_bits(build_.CreateTrunc(bits, build_.getInt16Ty()));
  }

  Value* bits_of(Value* half) { return build_.CreateBitCast(half, build_.getInt16Ty()); }
  Value* from_bits(Value* bits) { return build_.CreateBitCast(bits, build_.getHalfTy()); }

  Instruction& instruction_;
  IntrinsicInst* call_;
  IRBuilder<> build_;
};

}  // namespace

void expand_halves(Function& function) {
  for_each<Instruction>(function, [](Instruction& instruction) {
    if (computes_with_halves(instruction)) replace(instruction, HalfExpander(instruction).run());
  });
}

}  // namespace kiln::frontend
