#include "frontend/prepare/checks.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "frontend/common/markers.hpp"
#include "frontend/prepare/prepare.hpp"
#include "kiln/detail/intrinsics.hpp"
#include "support/internal_error.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

constexpr StringLiteral halo_check = "kiln_check_halo";

/// Of a vector, every lane must hold.
CallInst& trap_unless(Value* holds, Instruction& before, const std::string& message,
                      ArrayRef<Value*> operands = {}) {
  if (holds->getType()->isVectorTy()) holds = IRBuilder<>(&before).CreateAndReduce(holds);
  Instruction* failure =
      SplitBlockAndInsertIfElse(holds, before.getIterator(), /*Unreachable=*/true,
                                MDBuilder(before.getContext()).createLikelyBranchWeights());
  failure->setDebugLoc(before.getDebugLoc());
  return trap_at(*failure, message, operands);
}

/// LLVM asks of each comparison what all the earlier ones imply, so thousands of checks of one
/// view would take it quadratic time. It does not see through llvm.expect.
void hide_condition(CallInst& call) {
  IRBuilder<> builder(&call);
  call.setArgOperand(0, builder.CreateIntrinsic(builder.getInt1Ty(), Intrinsic::expect,
                                                {call.getArgOperand(0), builder.getTrue()}));
}

void turn_into_traps(Module& module, StringRef symbol) {
  constexpr std::size_t most_compared = 1000;
  const std::vector<CallInst*> calls = calls_to(module, symbol);
  // From the last, since splitting a block moves all that follows.
  for (CallInst* call : reverse(calls)) {
    if (calls.size() > most_compared) hide_condition(*call);
    StringRef message;
    ensure(getConstantStringInfo(call->getArgOperand(1), message), "a message is a literal");
    CallInst& trap = trap_unless(call->getArgOperand(0), *call, message.str(),
                                 {call->getArgOperand(2), call->getArgOperand(3)});
    if (symbol == "kiln_check") mark_as_check(trap);
    call->eraseFromParent();
  }
}

void remove_calls(Module& module, StringRef symbol) {
  for (CallInst* call : calls_to(module, symbol)) call->eraseFromParent();
}

/// The access must be within the HeldBytes of one of the launch's views that has its handle.
void check_halo(CallInst& call, const ArgumentLayout& layout, std::uint32_t held_bytes) {
  using detail::HeldBytes;
  IRBuilder<> build(&call);
  const auto argument = [&](std::uint64_t offset) {
    Value* start = call.getFunction()->getArg(0);
    return build.CreateLoad(build.getInt64Ty(),
                            build.CreateConstInBoundsGEP1_64(build.getInt8Ty(), start, offset));
  };
  Value* is_view = build.getFalse();
  Value* is_held = build.getFalse();
  for (const auto [index, view] : enumerate(layout.views)) {
    const std::uint64_t held = held_bytes + index * sizeof(HeldBytes);
    Value* matches = build.CreateICmpEQ(call.getArgOperand(0), argument(view));
    Value* position = build.CreateSub(call.getArgOperand(1),
                                      argument(view + offsetof(detail::ViewOrigin, offset)));
    Value* is_after = build.CreateICmpSGE(position, argument(held + offsetof(HeldBytes, first)));
    Value* is_before = build.CreateICmpSLT(position, argument(held + offsetof(HeldBytes, end)));
    is_view = build.CreateOr(is_view, matches);
    is_held = build.CreateOr(is_held, build.CreateAnd({matches, is_after, is_before}));
  }
  trap_unless(build.CreateOr(is_held, build.CreateNot(is_view)), call, detail::beyond_the_halo);
}

void check_halos(Module& module, const ArgumentLayout& layout) {
  Function* check = module.getFunction(halo_check);
  if (!layout.held_bytes || !check) return;
  inline_callers(*check);  // Only the entry has the arguments.
  const std::vector<CallInst*> calls = calls_to(module, halo_check);
  for (CallInst* call : reverse(calls)) {
    if (call->getFunction()->getName() == "kernel") check_halo(*call, layout, *layout.held_bytes);
  }
}

void check_division(Instruction& division, bool is_signed) {
  Value* divisor = division.getOperand(1);
  Type* type = division.getType();
  const auto* fixed = dyn_cast<ConstantInt>(divisor);
  if (fixed && !fixed->isZero() && !fixed->isMinusOne()) return;
  trap_unless(IRBuilder<>(&division).CreateIsNotNull(divisor), division,
              "an integer was divided by zero");
  if (!is_signed) return;
  IRBuilder<> build(&division);
  Constant* lowest = ConstantInt::get(type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
  trap_unless(build.CreateOr(build.CreateICmpNE(division.getOperand(0), lowest),
                             build.CreateICmpNE(divisor, Constant::getAllOnesValue(type))),
              division, "the most negative integer was divided by -1, and the quotient overflowed");
}

void check_conversion(Instruction& conversion, bool is_signed) {
  Value* number = conversion.getOperand(0);
  const unsigned width = conversion.getType()->getScalarSizeInBits();
  // The nearest floats outside the integer's range, on each side.
  const auto bound = [&](const APInt& integer, RoundingMode outwards) {
    APFloat value(number->getType()->getScalarType()->getFltSemantics());
    value.convertFromAPInt(integer, /*IsSigned=*/true, outwards);
    return ConstantFP::get(number->getType(), value);
  };
  const APInt end = APInt::getOneBitSet(width + 2, is_signed ? width - 1 : width);
  const APInt lowest = is_signed ? -end : APInt::getZero(width + 2);
  IRBuilder<> build(&conversion);
  Value* is_above = build.CreateFCmpOGT(number, bound(lowest - 1, RoundingMode::TowardNegative));
  Value* is_below = build.CreateFCmpOLT(number, bound(end, RoundingMode::TowardPositive));
  trap_unless(build.CreateAnd(is_above, is_below), conversion,
              "a floating-point number was converted to an integer type that cannot hold it");
}

/// Before the optimiser, which may move any of these ahead of the test that guards it.
void check_arithmetic(Function& function) {
  const std::vector<WeakVH> instructions = all_of_kind(function);
  for (const WeakVH& handle : reverse(instructions)) {
    auto& instruction = *cast<Instruction>(handle);
    switch (instruction.getOpcode()) {
      case Instruction::SDiv:
      case Instruction::SRem: check_division(instruction, /*is_signed=*/true); break;
      case Instruction::UDiv:
      case Instruction::URem: check_division(instruction, /*is_signed=*/false); break;
      case Instruction::FPToSI: check_conversion(instruction, /*is_signed=*/true); break;
      case Instruction::FPToUI: check_conversion(instruction, /*is_signed=*/false); break;
      default: break;
    }
  }
}

}  // namespace

void keep_checks(Module& module, const ArgumentLayout& layout) {
  check_halos(module, layout);
  remove_calls(module, halo_check);
  for (Function& function : module) check_arithmetic(function);
  turn_into_traps(module, "kiln_require");
  turn_into_traps(module, "kiln_check");
}

void drop_checks(Module& module) {
  remove_calls(module, halo_check);
  remove_calls(module, "kiln_check");
  turn_into_traps(module, "kiln_require");
}

}  // namespace kiln::frontend
