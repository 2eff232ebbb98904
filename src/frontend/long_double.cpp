#include "frontend/long_double.hpp"

#include <array>
#include <cmath>
#include <cstring>

#include "frontend/markers.hpp"
#include "frontend/translate/expand_floats.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

Value* fold(const CallInst& call) {
  using Function = long double (*)(long double);
  static const std::array<std::pair<StringRef, Function>, 4> functions{
      {{"log", std::log}, {"log2", std::log2}, {"exp", std::exp}, {"sqrt", std::sqrt}}};
  const auto* argument = call.arg_size() == 1 ? dyn_cast<ConstantFP>(call.getOperand(0)) : nullptr;
  if (!argument) return nullptr;
  const fltSemantics& format = argument->getValue().getSemantics();
  if (APFloat::semanticsPrecision(format) != std::numeric_limits<long double>::digits)
    return nullptr;

  StringRef name = callee_name(call);
  name = name.consume_front("llvm.") ? name.split('.').first : name.drop_back();
  const auto* found = find_if(functions, [&](const auto& each) { return each.first == name; });
  if (found == functions.end()) return nullptr;
  const APInt bits = argument->getValue().bitcastToAPInt();
  long double value = 0;
  std::memcpy(&value, bits.getRawData(), bits.getBitWidth() / 8);
  value = found->second(value);
  std::array<std::uint64_t, 2> words{};
  std::memcpy(words.data(), &value, bits.getBitWidth() / 8);
  return ConstantFP::get(call.getType(), APFloat(format, APInt(bits.getBitWidth(), words)));
}

Value* narrow_next_toward(CallInst& call) {
  if (callee_name(call) != "nexttoward" && callee_name(call) != "nexttowardf") return nullptr;
  IRBuilder<> build(&call);
  Value* wide = call.getArgOperand(1);
  auto* widened = dyn_cast<CastInst>(wide);
  if (!widened && !isa<ConstantFP>(wide)) return nullptr;
  Value* narrow =
      widened ? build.CreateCast(widened->getOpcode(), widened->getOperand(0), build.getDoubleTy())
              : build.CreateFPTrunc(wide, build.getDoubleTy());
  return call_builtin(build, call.getType()->isFloatTy() ? "kiln_nexttowardf" : "nextafter",
                      call.getType(), {call.getArgOperand(0), narrow});
}

}  // namespace

bool remove_long_double_calls(Module& module) {
  bool changed = false;
  for (Function& function : module) {
    for_each<CallInst>(function, [&](CallInst& call) {
      if (callee_name(call).empty()) return;
      Value* result = fold(call);
      if (!result) result = narrow_next_toward(call);
      if (result) replace(call, result);
      changed |= result != nullptr;
    });
  }
  return changed;
}

}  // namespace kiln::frontend
