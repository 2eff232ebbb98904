#include "passes/workarounds/reassociation.hpp"

#include <cmath>

#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

bool is_sign_operation(Op op) { return op == Op::fneg || op == Op::fabs; }

/// Whether it takes its operands for numbers, and not for bits to pass on.
bool computes(Op op) {
  const std::string_view signature = info(op).signature;
  return !is_sign_operation(op) &&
         (signature.ends_with('f') || signature.ends_with('F') || signature.ends_with('S'));
}

/// Algebra ignores the sign of a zero, and that infinities and NaNs exist.
bool is_awkward_constant(const Function& function, Value value) {
  const auto constant = function.constant(value);
  return constant && constant->type == Type::f32 && !std::isnormal(constant->as_double());
}

/// Whether it comes straight from memory or through `opaque`, but for its sign.
bool is_opaque(const Function& function, Value value) {
  const Instruction* from = function.definition(value);
  if (from == nullptr) return false;
  if (from->op == Op::bitcast || is_sign_operation(from->op)) {
    return is_opaque(function, from->operands[0]);
  }
  if (from->op == Op::bit_or) return function.definition(from->operands[1], Op::opaque_zero);
  return from->op == Op::load && from->attributes.space != Space::local;
}

bool has_floats(const Function& function, const Instruction& instruction) {
  return std::ranges::any_of(instruction.operands,
                             [&](Value value) { return function.type(value) == Type::f32; });
}

class HideOperands final : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Instruction& instruction) override {
    Instruction changed = mapped(instruction);
    for (std::size_t index = 0; computes(instruction.op) && index < changed.operands.size();
         ++index) {
      if (needs_hiding(instruction, index))
        changed.operands[index] = opaque(build, changed.operands[index]);
    }
    emit(instruction, std::move(changed));
  }

  bool needs_hiding(const Instruction& user, std::size_t index) const {
    const Value operand = user.operands[index];
    if (source.type(operand) != Type::f32) return false;
    if (source.constant(operand)) return is_awkward_constant(source, operand);
    if (index == 0 && is_horner_step(user)) return false;
    const bool cancels = user.op == Op::fsub && index == 1 && operand == user.operands[0];
    return cancels || !is_opaque(source, operand);
  }

  /// No algebra shortens a polynomial in this form.
  bool is_horner_step(const Instruction& step) const {
    return step.op == Op::mad && source.definition(step.operands[0], Op::mad) &&
           !source.constant(step.operands[1]) && source.constant(step.operands[2]);
  }
};

class RoundWithFma final : public Rewriter {
 public:
  RoundWithFma(const Function& function, Builder& builder)
      : Rewriter(function, builder),
        one_(unknown(1)),
        minus_one_(unknown(-1)),
        minus_zero_(unknown(-0.0)) {}

 private:
  void rewrite(const Instruction& instruction) override {
    Instruction changed = mapped(instruction);
    Values& in = changed.operands;
    const bool is_copy = instruction.op == Op::bitcast || instruction.op == Op::store;
    for (std::size_t index = 0; !is_copy && index < in.size(); ++index) {
      if (needs_hiding(instruction, instruction.operands[index]))
        in[index] = opaque(build, in[index]);
    }
    switch (instruction.op) {
      case Op::fadd: changed = {Op::fma, {in[0], one_, in[1]}}; break;
      case Op::fsub: changed = {Op::fma, {in[1], minus_one_, in[0]}}; break;
      case Op::fmul: changed = {Op::fma, {in[0], in[1], minus_zero_}}; break;
      case Op::mad: changed.op = Op::fma; break;
      default: break;
    }
    emit(instruction, std::move(changed));
  }

  /// A zero may reach a product through a select or a jump, or as a converted bool.
  bool needs_hiding(const Instruction& user, Value operand) const {
    if (is_awkward_constant(source, operand)) return true;
    const bool multiplies = user.op == Op::fmul || user.op == Op::mad;
    return multiplies && source.definition(operand, Op::signed_to_float);
  }

  Value unknown(double number) {
    return opaque(build, build.function().intern(Constant::of_float(Type::f32, number)));
  }

  Value one_, minus_one_, minus_zero_;
};

}  // namespace

Value opaque(Builder& build, Value value) {
  // Unlike with an exclusive or, two of these in a row do not undo each other.
  const Value bits = build.convert(Op::bitcast, Type::i32, value);
  const Value mixed = build.op(Op::bit_or, {bits, build.op(Op::opaque_zero, {})});
  return build.convert(Op::bitcast, Type::f32, mixed);
}

bool prevent_reassociation(Module& module) {
  return rewrite_functions_with<HideOperands>(module, has_floats);
}

bool round_with_fma(Module& module) {
  return rewrite_functions_with<RoundWithFma>(module, has_floats);
}

}  // namespace kiln::passes
