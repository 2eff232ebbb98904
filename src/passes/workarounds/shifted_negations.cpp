#include "passes/workarounds/shifted_negations.hpp"

#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

/// The `x` of an instruction that shifts a 32-bit `0 - x` to the right by a constant.
Value negated_operand(const Function& function, const Instruction& shift) {
  if (shift.op != Op::ashr && shift.op != Op::lshr) return {};
  if (function.type(shift.result()) != Type::i32 || !function.constant(shift.operands[1]))
    return {};
  const Instruction* difference = function.definition(shift.operands[0], Op::sub);
  if (difference == nullptr) return {};
  const auto minuend = function.constant(difference->operands[0]);
  return minuend && minuend->bits == 0 ? difference->operands[1] : Value{};
}

bool shifts_negation(const Function& function, const Instruction& instruction) {
  return static_cast<bool>(negated_operand(function, instruction));
}

class RespellNegations final : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Instruction& instruction) override {
    const Value operand = negated_operand(source, instruction);
    if (!operand) {
      copy(instruction);
      return;
    }
    const Value negation = build.op(Op::sub, {build.op(Op::opaque_zero, {}), map(operand)});
    bind(instruction.result(), build.op(instruction.op, {negation, map(instruction.operands[1])}));
  }
};

}  // namespace

bool respell_shifted_negations(Module& module) {
  return rewrite_functions_with<RespellNegations>(module, shifts_negation);
}

}  // namespace kiln::passes
