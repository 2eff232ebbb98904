#include "frontend/translate/expand_floats.hpp"

#include <llvm/IR/Module.h>

#include "frontend/common/known_functions.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

/// Calls the float or double form of a function of <cmath>, as suits its first argument.
Value* call_maths(IRBuilder<>& build, StringRef name, ArrayRef<Value*> arguments) {
  Type* type = arguments.front()->getType();
  return call_builtin(build, name.str() + (type->isFloatTy() ? "f" : ""), type, arguments);
}

Value* make_pair(IRBuilder<>& build, Type* type, Value* first, Value* second) {
  return build.CreateInsertValue(build.CreateInsertValue(PoisonValue::get(type), first, 0), second,
                                 1);
}

/// For frexp and modf, which give their second result through a pointer.
Value* call_with_output(IRBuilder<>& build, StringRef name, IntrinsicInst& call) {
  Type* type = call.getType()->getStructElementType(1);
  Value* output = build.CreateAlloca(type);
  Value* first = call_maths(build, name, {call.getArgOperand(0), output});
  return make_pair(build, call.getType(), first, build.CreateLoad(type, output));
}

Value* classify(IRBuilder<>& build, Value* number, FPClassTest wanted) {
  const fltSemantics& format = number->getType()->getFltSemantics();
  const unsigned width = number->getType()->getScalarSizeInBits();
  Value* bits = build.CreateBitCast(number, build.getIntNTy(width));
  Value* magnitude = build.CreateAnd(bits, APInt::getSignedMaxValue(width));
  const APInt one(width, 1);
  const APInt normal = APFloat::getSmallestNormalized(format).bitcastToAPInt();
  const APInt infinite = APFloat::getInf(format).bitcastToAPInt();
  const APInt quiet = APFloat::getQNaN(format).bitcastToAPInt();

  // Each class is a range of magnitudes, from its first up to the next one's.
  struct Class {
    FPClassTest test;
    APInt first;
  };
  const Class classes[] = {{fcZero, APInt::getZero(width)},
                           {fcSubnormal, one},
                           {fcNormal, normal},
                           {fcInf, infinite},
                           {fcSNan, infinite + 1},
                           {fcQNan, quiet},
                           {fcNone, APInt::getSignedMinValue(width)}};
  Value* result = build.getFalse();
  for (const auto& [own, next] : zip(classes, drop_begin(classes))) {
    const FPClassTest part = wanted & own.test;
    if (part == fcNone) continue;
    Value* holds = build.CreateICmpULT(build.CreateSub(magnitude, build.getInt(own.first)),
                                       build.getInt(next.first - own.first));
    if (part != own.test) {
      holds = build.CreateAnd(holds, (part & fcNegative) != fcNone ? build.CreateIsNeg(bits)
                                                                   : build.CreateIsNotNeg(bits));
    }
    result = build.CreateOr(holds, result);
  }
  return result;
}

/// IEEE 754's minimum or maximum, in which a NaN wins and -0 is below +0.
Value* propagating_extreme(IRBuilder<>& build, Value* a, Value* b, bool smaller) {
  Value* a_is_negative = classify(build, a, fcNegative);
  Value* a_wins = build.CreateSelect(
      build.CreateFCmpOEQ(a, b), smaller ? a_is_negative : build.CreateNot(a_is_negative),
      smaller ? build.CreateFCmpOLT(a, b) : build.CreateFCmpOGT(a, b));
  return build.CreateSelect(build.CreateOr(a_wins, build.CreateFCmpUNO(a, a)), a, b);
}

Value* wide_integer_to_float(IRBuilder<>& build, Value* value, Type* type, bool is_signed) {
  const unsigned width = value->getType()->getIntegerBitWidth();
  Value* negative = is_signed ? build.CreateIsNeg(value) : build.getFalse();
  Value* magnitude = build.CreateSelect(negative, build.CreateNeg(value), value);
  Value* zeros =
      build.CreateBinaryIntrinsic(Intrinsic::ctlz, build.CreateOr(magnitude, 1), build.getFalse());
  Value* aligned = build.CreateShl(magnitude, zeros);
  // The top 64 bits, with the rest as a sticky bit, round as the whole would.
  Value* top = build.CreateTrunc(build.CreateLShr(aligned, width - 64), build.getInt64Ty());
  top = build.CreateOr(
      top, build.CreateZExt(build.CreateIsNotNull(build.CreateShl(aligned, 64)), top->getType()));
  Value* exponent =
      build.CreateSub(build.getInt32(width - 64), build.CreateTrunc(zeros, build.getInt32Ty()));
  Value* result = call_maths(build, "ldexp", {build.CreateUIToFP(top, type), exponent});
  return build.CreateSelect(negative, build.CreateFNeg(result), result);
}

Value* float_to_wide_integer(IRBuilder<>& build, Value* number, Type* type) {
  constexpr unsigned fraction_bits = 52;
  constexpr unsigned unit_exponent = 1023 + fraction_bits;
  Value* exact = build.CreateFPExt(number, build.getDoubleTy());
  Value* bits = build.CreateBitCast(exact, build.getInt64Ty());
  Value* exponent = build.CreateAnd(build.CreateLShr(bits, fraction_bits), 0x7FF);
  Value* mantissa = build.CreateOr(build.CreateAnd(bits, maskTrailingOnes<uint64_t>(fraction_bits)),
                                   uint64_t{1} << fraction_bits);
  Value* large = build.CreateShl(
      build.CreateZExt(mantissa, type),
      build.CreateZExt(build.CreateSub(exponent, build.getInt64(unit_exponent)), type));
  large = build.CreateSelect(build.CreateIsNeg(bits), build.CreateNeg(large), large);
  Value* small = build.CreateSExt(build.CreateFPToSI(exact, build.getInt64Ty()), type);
  return build.CreateSelect(build.CreateICmpULT(exponent, build.getInt64(unit_exponent)), small,
                            large);
}

Value* expand_intrinsic(IRBuilder<>& build, IntrinsicInst& call) {
  const SmallVector<Value*> arguments(call.args());
  const StringRef name = Intrinsic::getBaseName(call.getIntrinsicID()).split('.').second;
  switch (call.getIntrinsicID()) {
    case Intrinsic::acos:
    case Intrinsic::asin:
    case Intrinsic::atan:
    case Intrinsic::atan2:
    case Intrinsic::cos:
    case Intrinsic::cosh:
    case Intrinsic::exp:
    case Intrinsic::exp10:
    case Intrinsic::exp2:
    case Intrinsic::ldexp:
    case Intrinsic::log:
    case Intrinsic::log10:
    case Intrinsic::log2:
    case Intrinsic::pow:
    case Intrinsic::round:
    case Intrinsic::sin:
    case Intrinsic::sinh:
    case Intrinsic::tan:
    case Intrinsic::tanh: return call_maths(build, name, arguments);
    case Intrinsic::frexp:
    case Intrinsic::modf: return call_with_output(build, name, call);
    case Intrinsic::sincos: {
      Value* sine = call_maths(build, "sin", arguments);
      return make_pair(build, call.getType(), sine, call_maths(build, "cos", arguments));
    }
    case Intrinsic::powi:
      return call_maths(build, "pow",
                        {arguments[0], build.CreateSIToFP(arguments[1], call.getType())});
    case Intrinsic::lround:
    case Intrinsic::llround:
      return build.CreateFPToSI(call_maths(build, "round", arguments), call.getType());
    case Intrinsic::lrint:
    case Intrinsic::llrint:
      return build.CreateFPToSI(build.CreateUnaryIntrinsic(Intrinsic::rint, arguments[0]),
                                call.getType());
    case Intrinsic::minimum:
    case Intrinsic::maximum:
      return propagating_extreme(build, arguments[0], arguments[1], name == "minimum");
    case Intrinsic::is_fpclass:
      return classify(build, arguments[0],
                      static_cast<FPClassTest>(cast<ConstantInt>(arguments[1])->getZExtValue()));
    case Intrinsic::canonicalize:
    case Intrinsic::arithmetic_fence: return arguments[0];
    default: return nullptr;
  }
}

bool is_wide(const Type* type) { return type->isIntegerTy() && type->getIntegerBitWidth() > 64; }

}  // namespace

Value* expand_float_operation(IRBuilder<>& build, Instruction& instruction) {
  if (auto* call = dyn_cast<IntrinsicInst>(&instruction)) return expand_intrinsic(build, *call);
  if (instruction.getOpcode() == Instruction::FRem) {
    return call_maths(build, "fmod", {instruction.getOperand(0), instruction.getOperand(1)});
  }
  if (isa<SIToFPInst, UIToFPInst>(instruction) && is_wide(instruction.getOperand(0)->getType())) {
    return wide_integer_to_float(build, instruction.getOperand(0), instruction.getType(),
                                 isa<SIToFPInst>(instruction));
  }
  if (isa<FPToSIInst, FPToUIInst>(instruction) && is_wide(instruction.getType())) {
    return float_to_wide_integer(build, instruction.getOperand(0), instruction.getType());
  }
  return nullptr;
}

}  // namespace kiln::frontend
