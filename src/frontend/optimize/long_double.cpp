#include "frontend/optimize/long_double.hpp"

#include <llvm/IR/PatternMatch.h>

#include <array>
#include <bit>
#include <cfloat>

#include "frontend/common/known_functions.hpp"
#include "frontend/common/markers.hpp"
#include "frontend/optimize/llvm_passes.hpp"

namespace kiln::frontend {

// No platform's long double has more digits than these, which glibc has on any processor.
#if LDBL_MANT_DIG == 113
using Quad = long double;
#else
using Quad = __float128;
#endif
Quad quad_log(Quad x) asm("logf128");
Quad quad_log2(Quad x) asm("log2f128");
Quad quad_exp(Quad x) asm("expf128");
Quad quad_sqrt(Quad x) asm("sqrtf128");

namespace {

using namespace llvm;

bool takes_long_double(StringRef name) {
  return is_contained<StringRef>({"logl", "log2l", "expl", "sqrtl", "nexttoward", "nexttowardf"},
                                 name);
}

Value* fold(const CallInst& call) {
  static const std::array<std::pair<StringRef, Quad (*)(Quad)>, 4> functions{
      {{"log", quad_log}, {"log2", quad_log2}, {"exp", quad_exp}, {"sqrt", quad_sqrt}}};
  const auto* argument = call.arg_size() == 1 ? dyn_cast<ConstantFP>(call.getOperand(0)) : nullptr;
  if (!argument || argument->getType()->getScalarSizeInBits() <= 64) return nullptr;

  StringRef name = callee_name(call);
  name = name.consume_front("llvm.") ? name.split('.').first : name.drop_back();
  const auto* found = find_if(functions, [&](const auto& each) { return each.first == name; });
  if (found == functions.end()) return nullptr;
  const auto converted = [](APFloat number, const fltSemantics& format) {
    bool ignored = false;
    number.convert(format, APFloat::rmNearestTiesToEven, &ignored);
    return number;
  };
  using Words = std::array<std::uint64_t, 2>;
  const APInt bits = converted(argument->getValue(), APFloat::IEEEquad()).bitcastToAPInt();
  const auto result = std::bit_cast<Words>(
      found->second(std::bit_cast<Quad>(Words{bits.getRawData()[0], bits.getRawData()[1]})));
  return ConstantFP::get(call.getType(), converted({APFloat::IEEEquad(), APInt(128, result)},
                                                   argument->getValue().getSemantics()));
}

/// A double that lies on the same side of `from` as `target` does, if that is easy to find.
Value* double_towards(IRBuilder<>& build, Value* from, Value* target) {
  Type* type = build.getDoubleTy();
  if (auto* widened = dyn_cast<CastInst>(target)) {
    const bool is_exact =
        isa<FPExtInst>(widened) || widened->getSrcTy()->getScalarSizeInBits() <= 32;
    return is_exact ? build.CreateCast(widened->getOpcode(), widened->getOperand(0), type)
                    : nullptr;
  }
  if (!isa<ConstantFP>(target)) return nullptr;
  Value* nearest = build.CreateFPTrunc(target, type);
  Value* back = build.CreateFPExt(nearest, target->getType());
  if (back == target) return nearest;
  const bool is_below = cast<ConstantInt>(build.CreateFCmpOLT(target, back))->isOne();
  return build.CreateSelect(build.CreateFCmpOEQ(build.CreateFPExt(from, type), nearest),
                            ConstantFP::getInfinity(type, is_below), nearest);
}

Value* narrow_next_toward(CallInst& call) {
  if (callee_name(call) != "nexttoward" && callee_name(call) != "nexttowardf") return nullptr;
  IRBuilder<> build(&call);
  Value* target = double_towards(build, call.getArgOperand(0), call.getArgOperand(1));
  if (!target) return nullptr;
  return call_builtin(build, call.getType()->isFloatTy() ? "kiln_nexttowardf" : "nextafter",
                      call.getType(), {call.getArgOperand(0), target});
}

/// `x *= c`, where `c` is a long double that a double can hold, is a product of doubles if long
/// double does not round it first. It does not where `c` has few digits, nor for the first powers
/// of a generator's range, which std::generate_canonical forms in a loop.
Value* narrow_product(FPTruncInst& result) {
  using namespace PatternMatch;
  Value* value = nullptr;
  const APFloat* factor = nullptr;
  if (!match(result.getOperand(0), m_c_FMul(m_FPExt(m_Value(value)), m_APFloat(factor))) ||
      result.getSrcTy()->getScalarSizeInBits() <= 64 || value->getType() != result.getType()) {
    return nullptr;
  }
  APFloat narrow = *factor;
  bool loses_digits = false;
  narrow.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven, &loses_digits);
  constexpr unsigned fraction_bits = 52;
  const unsigned digits =
      fraction_bits + 1 - std::min(fraction_bits, narrow.bitcastToAPInt().countr_zero());
  const unsigned room = value->getType()->isFloatTy() ? 53 - 24 : 64 - 53;
  const auto* power = dyn_cast<PHINode>(value);
  const bool is_power = power && all_of(power->incoming_values(), [&](Value* each) {
                          return each == &result || match(each, m_FPOne());
                        });
  if (loses_digits || (digits > room && !is_power)) return nullptr;
  IRBuilder<> build(&result);
  Type* type = build.getDoubleTy();
  return build.CreateFPTrunc(
      build.CreateFMul(build.CreateFPExt(value, type), ConstantFP::get(type, narrow)),
      result.getType());
}

/// Windows passes them through memory. Each such function gives way to one of the same name that
/// takes and gives values.
bool pass_by_value(Module& module) {
  const auto is_pointer = [](const Argument& each) { return each.getType()->isPointerTy(); };
  Type* const wide = Type::getX86_FP80Ty(module.getContext());
  bool changed = false;
  for (Function& function : make_early_inc_range(module)) {
    const std::string name = function.getName().str();
    if (!takes_long_double(name) || !function.isDeclaration() ||
        none_of(function.args(), is_pointer))
      continue;
    const std::vector<CallInst*> calls = calls_to(module, name);
    function.setName("");
    for (CallInst* call : calls) {
      IRBuilder<> build(call);
      Value* const first = call->getArgOperand(0);
      Value* const last = build.CreateLoad(wide, call->getArgOperand(1));
      replace(*call, call->getType()->isVoidTy()
                         ? build.CreateStore(call_builtin(build, name, wide, {last}), first)
                         : call_builtin(build, name, call->getType(), {first, last}));
      changed = true;
    }
  }
  return changed;
}

}  // namespace

bool remove_long_double_calls(Module& module) {
  if (pass_by_value(module)) optimize_for_kernels(module);
  bool changed = false;
  for (Function& function : module) {
    for_each<CallInst>(function, [&](CallInst& call) {
      if (callee_name(call).empty()) return;
      Value* result = fold(call);
      if (!result) result = narrow_next_toward(call);
      if (result) replace(call, result);
      changed |= result != nullptr;
    });
    for_each<FPTruncInst>(function, [&](FPTruncInst& narrowing) {
      Value* result = narrow_product(narrowing);
      if (result) replace(narrowing, result);
      changed |= result != nullptr;
    });
  }
  return changed;
}

}  // namespace kiln::frontend
