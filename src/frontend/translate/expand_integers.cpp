#include "frontend/translate/expand_integers.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

struct Checked {
  Value* wrapped;
  Value* overflowed;
};

Checked checked_arithmetic(IRBuilder<>& build, const BinaryOpIntrinsic& call) {
  Value* a = call.getLHS();
  Value* b = call.getRHS();
  const bool is_signed = call.isSigned();
  Value* wrapped = build.CreateBinOp(call.getBinaryOp(), a, b);
  if (call.getBinaryOp() == Instruction::Mul) {
    Type* wide = a->getType()->getExtendedType();
    const auto widen = [&](Value* value) { return build.CreateIntCast(value, wide, is_signed); };
    return {wrapped, build.CreateICmpNE(build.CreateMul(widen(a), widen(b)), widen(wrapped))};
  }
  const bool adds = call.getBinaryOp() == Instruction::Add;
  if (!is_signed) return {wrapped, build.CreateICmpULT(adds ? wrapped : a, b)};
  Value* moved_down = adds ? build.CreateICmpSLT(wrapped, a) : build.CreateICmpSLT(a, wrapped);
  return {wrapped, build.CreateXor(moved_down, build.CreateIsNeg(b))};
}

Value* saturate(IRBuilder<>& build, const SaturatingInst& call) {
  const auto [wrapped, overflowed] = checked_arithmetic(build, call);
  const unsigned width = call.getType()->getIntegerBitWidth();
  Value* limit = nullptr;
  if (call.isSigned()) {  // Overflow flips the sign.
    limit = build.CreateXor(build.CreateAShr(wrapped, width - 1), APInt::getSignedMinValue(width));
  } else {
    limit = build.getInt(call.getBinaryOp() == Instruction::Add ? APInt::getAllOnes(width)
                                                                : APInt::getZero(width));
  }
  return build.CreateSelect(overflowed, limit, wrapped);
}

Value* funnel_shift(IRBuilder<>& build, IntrinsicInst& call) {
  const unsigned width = call.getType()->getIntegerBitWidth();
  const bool left = call.getIntrinsicID() == Intrinsic::fshl;
  Value* high = call.getArgOperand(0);
  Value* low = call.getArgOperand(1);
  Value* count = call.getArgOperand(2);
  if (width == 32 && left) return nullptr;
  if (width == 32 && high == low) {
    return build.CreateIntrinsic(Intrinsic::fshl, {call.getType()},
                                 {high, low, build.CreateNeg(count)});
  }
  count = build.CreateURem(count, build.getIntN(width, width));
  Value* rest = build.CreateSub(build.getIntN(width, width - 1), count);
  return left ? build.CreateOr(build.CreateShl(high, count),
                               build.CreateLShr(build.CreateLShr(low, 1), rest))
              : build.CreateOr(build.CreateShl(build.CreateShl(high, 1), rest),
                               build.CreateLShr(low, count));
}

/// Reverses the order of the pieces of `piece` bits, by swapping ever larger neighbours.
Value* reverse(IRBuilder<>& build, Value* value, unsigned piece) {
  const unsigned width = value->getType()->getIntegerBitWidth();
  const auto whole = static_cast<unsigned>(PowerOf2Ceil(width));
  Value* result = build.CreateZExt(value, build.getIntNTy(whole));
  for (unsigned step = piece; step < whole; step *= 2) {
    const APInt lower = APInt::getSplat(whole, APInt::getLowBitsSet(2 * step, step));
    result = build.CreateOr(build.CreateShl(build.CreateAnd(result, lower), step),
                            build.CreateAnd(build.CreateLShr(result, step), lower));
  }
  return build.CreateTrunc(build.CreateLShr(result, whole - width), value->getType());
}

Value* three_way(IRBuilder<>& build, const CmpIntrinsic& call) {
  const auto holds = [&](CmpInst::Predicate predicate) {
    return build.CreateZExt(build.CreateICmp(predicate, call.getLHS(), call.getRHS()),
                            call.getType());
  };
  Value* greater = holds(call.getGTPredicate());
  return build.CreateSub(greater, holds(call.getLTPredicate()));
}

}  // namespace

Value* expand_integer_intrinsic(IRBuilder<>& build, IntrinsicInst& call) {
  if (const auto* overflow = dyn_cast<WithOverflowInst>(&call)) {
    const auto [wrapped, overflowed] = checked_arithmetic(build, *overflow);
    Value* pair = build.CreateInsertValue(PoisonValue::get(call.getType()), wrapped, 0);
    return build.CreateInsertValue(pair, overflowed, 1);
  }
  if (const auto* saturating = dyn_cast<SaturatingInst>(&call)) return saturate(build, *saturating);
  if (const auto* comparison = dyn_cast<CmpIntrinsic>(&call)) return three_way(build, *comparison);
  switch (call.getIntrinsicID()) {
    case Intrinsic::fshl:
    case Intrinsic::fshr: return funnel_shift(build, call);
    case Intrinsic::bswap: return reverse(build, call.getArgOperand(0), 8);
    case Intrinsic::bitreverse: return reverse(build, call.getArgOperand(0), 1);
    case Intrinsic::abs:
      return build.CreateBinaryIntrinsic(Intrinsic::smax, call.getArgOperand(0),
                                         build.CreateNeg(call.getArgOperand(0)));
    default: return nullptr;
  }
}

}  // namespace kiln::frontend
