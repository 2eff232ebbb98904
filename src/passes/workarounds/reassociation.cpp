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
  return constant && is_float(constant->type) && !std::isnormal(constant->as_double());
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
                             [&](Value value) { return is_float(function.type(value)); });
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
    if (!is_float(source.type(operand))) return false;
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
        of_floats_(unknowns(Type::f32)),
        of_doubles_(unknowns(Type::f64)),
        may_be_constant_(function.values) {
    for (const Value parameter : source.parameters) may_be_constant_[parameter] = true;
  }

 private:
  struct Unknowns {
    Value one, minus_one, minus_zero;
  };

  void rewrite(const Instruction& instruction) override {
    Instruction changed = mapped(instruction);
    Values& in = changed.operands;
    const bool is_copy = instruction.op == Op::bitcast || instruction.op == Op::store;
    for (std::size_t index = 0; !is_copy && index < in.size(); ++index) {
      if (needs_hiding(instruction, index)) in[index] = opaque(build, in[index]);
    }
    note_constants(instruction);
    const bool is_double = !in.empty() && build.type(in[0]) == Type::f64;
    const auto [one, minus_one, minus_zero] = is_double ? of_doubles_ : of_floats_;
    switch (instruction.op) {
      case Op::fadd: changed = {Op::fma, {in[0], one, in[1]}}; break;
      case Op::fsub: changed = {Op::fma, {in[1], minus_one, in[0]}}; break;
      case Op::fmul: changed = {Op::fma, {in[0], in[1], minus_zero}}; break;
      case Op::mad: changed.op = Op::fma; break;
      default: break;
    }
    emit(instruction, std::move(changed));
  }

  /// A zero may reach a product through a select or a jump, or as a converted bool.
  bool needs_hiding(const Instruction& user, std::size_t index) const {
    const Value operand = user.operands[index];
    if (!is_float(source.type(operand))) return false;
    if (is_awkward_constant(source, operand)) return true;
    switch (user.op) {
      case Op::fdiv:
      case Op::sqrt:
      case Op::fconvert: return true;
      case Op::loop: return may_be_constant(operand);
      case Op::fma:
        if (index == 0 && may_be_constant(operand) && may_be_constant(user.operands[1]))
          return true;
        [[fallthrough]];
      case Op::fmul:
      case Op::mad: return may_be_converted_bool(operand);
      default: return false;
    }
  }

  /// Bytes and halves of words, as pixels have, are not.
  bool may_be_converted_bool(Value value) const {
    const Instruction* conversion = source.definition(value, Op::signed_to_float);
    if (!conversion) return false;
    const Instruction* from = source.definition(conversion->operands[0]);
    while (from && (from->op == Op::bit_and || from->op == Op::lshr)) {
      const auto constant = source.constant(from->operands[1]);
      if (!constant || (from->op == Op::bit_and ? constant->bits < 0xFF : constant->bits > 24))
        break;
      from = source.definition(from->operands[0]);
    }
    return !from || from->op != Op::load || from->attributes.space == Space::local;
  }

  /// Once the driver has inlined, unrolled, and put local arrays in registers.
  bool may_be_constant(Value value) const {
    return may_be_constant_[value] || source.constant(value);
  }

  void note_constants(const Instruction& instruction) {
    const Values& in = instruction.operands;
    const auto may_be = [&](Value value) { return may_be_constant(value); };
    const Op op = instruction.op;
    if (op == Op::loop || op == Op::exit) {
      const ValueRange receivers =
          op == Op::loop ? instruction.parameters() : source.receivers(instruction);
      for (std::size_t index = 0; index < in.size(); ++index) {
        may_be_constant_[receivers[index]] |=
            may_be(in[index]) && !needs_hiding(instruction, index);
      }
    }
    bool is_so = (is_pure(op) || op == Op::call) && !in.empty() && std::ranges::all_of(in, may_be);
    if (op >= Op::fadd && op <= Op::mad) is_so = false;
    if (op == Op::select) is_so = may_be(in[1]) || may_be(in[2]);
    if (op == Op::load) is_so = instruction.attributes.space == Space::local;
    for (const Value result : instruction.results) may_be_constant_[result] = is_so;
  }

  Unknowns unknowns(Type type) {
    const auto takes_type = [&](const Instruction& each) {
      return std::ranges::count(source.types(each.operands), type) != 0;
    };
    if (!source.contains(takes_type)) return {};
    const auto unknown = [&](double number) {
      return opaque(build, build.function().intern(Constant::of_float(type, number)));
    };
    return {unknown(1), unknown(-1), unknown(-0.0)};
  }

  Unknowns of_floats_, of_doubles_;
  Table<ValueInfo, bool> may_be_constant_;
};

}  // namespace

Value opaque(Builder& build, Value value) {
  const Type type = build.type(value);
  const Value bits = build.convert(Op::bitcast, integer_like(type), value);
  Value zero = build.op(Op::opaque_zero, {});
  if (bit_width(type) == 64) zero = build.op(Op::zext, {zero});
  // Unlike with an exclusive or, two of these in a row do not undo each other.
  return build.convert(Op::bitcast, type, build.op(Op::bit_or, {bits, zero}));
}

bool prevent_reassociation(Module& module) {
  return rewrite_functions_with<HideOperands>(module, has_floats);
}

bool round_with_fma(Module& module) {
  return rewrite_functions_with<RoundWithFma>(module, has_floats);
}

}  // namespace kiln::passes
