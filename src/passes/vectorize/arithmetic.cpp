#include "passes/vectorize/arithmetic.hpp"

#include <algorithm>

#include "passes/analysis/speculation.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

bool is_bound(Op op) {
  return op == Op::smin || op == Op::smax || op == Op::umin || op == Op::umax;
}

/// Whether the result's low word depends on the operands' low words alone.
bool ignores_high_words(Op op) {
  constexpr std::array ops{Op::sext, Op::zext, Op::add,    Op::sub,
                           Op::mul,  Op::shl,  Op::offset, Op::within};
  return std::ranges::find(ops, op) != ops.end();
}

/// Whether the operand is a shift's count or a select's condition.
bool steers(Op op, std::size_t index) {
  if (op == Op::shl || op == Op::lshr || op == Op::ashr) return index == 1;
  return op == Op::select && index == 0;
}

class Arithmetic {
 public:
  Arithmetic(LaneBuilder& builder, const Instruction& instruction, Type type,
             const Derivation& derivation, std::span<const Lanes> operands)
      : out(builder),
        instruction_(instruction),
        type_(type),
        derivation_(derivation),
        operands_(operands) {}

  Lanes emit() {
    Lanes result{derivation_.progression};
    if (result.progression.kind != Progression::Kind::strided) result.vector = vector();
    if (result.progression.is_varying()) return result;
    result.base = base();
    if (result.progression.extends) {
      result.wide_base =
          result.progression.is_aligned(out.lanes) ? widened(result.base) : wide_base();
    }
    if (derivation_.adds_condition) result.condition = stays_within_boundaries();
    for (const Lanes& operand : operands_) {
      result.condition = both(result.condition, operand.condition);
      result.low_condition = both(result.low_condition, operand.low_condition);
    }
    if (!ignores_high_words(derivation_.op)) result.low_condition = result.condition;
    return result;
  }

 private:
  Value apply(Op op, Type type, auto&& form_of) {
    Expression expression{op, type, {}, instruction_.immediate, instruction_.attributes};
    expression.attributes.no_signed_wrap = false;
    for (std::size_t index = 0; index < operands_.size(); ++index) {
      expression.operands[index] = form_of(operands_[index], steers(op, index));
    }
    return out.fold(expression);
  }

  Value vector() {
    if (is_integer_division(instruction_.op)) {
      if (const Value result = divide_by_constant()) return result;
      if (type_ == Type::i32) return divide_as_doubles();
    }
    return apply(instruction_.op, out.vector_type(type_), [&](const Lanes& operand, bool steering) {
      return steering && operand.progression.is_uniform() ? operand.base : out.vector_of(operand);
    });
  }

  Value divide_by_constant() {
    const Lanes& divisor = operands_[1];
    const auto constant = divisor.progression.is_uniform()
                              ? out.build.function().constant(divisor.base)
                              : std::nullopt;
    return constant ? out.divide(instruction_.op, out.vector_of(operands_[0]), *constant) : Value{};
  }

  /// No vector unit divides integers, and a double has the bits to do so exactly.
  Value divide_as_doubles() {
    const Op op = instruction_.op;
    const bool is_signed = op == Op::sdiv || op == Op::srem;
    const auto as_double = [&](Value value) {
      return out.convert(is_signed ? Op::signed_to_float : Op::unsigned_to_float,
                         out.vector_type(Type::f64), value);
    };
    const Value a = out.vector_of(operands_[0]);
    const Value b = out.vector_of(operands_[1]);
    const Value dividend = as_double(a);
    const Value quotient =
        out.convert(is_signed ? Op::float_to_signed : Op::float_to_unsigned, out.vector_type(type_),
                    out.fold(Op::fdiv, dividend, as_double(b)));
    if (op == Op::sdiv || op == Op::udiv) return quotient;
    return out.fold(Op::sub, a, out.fold(Op::mul, quotient, b));
  }

  Value base() {
    const Op op = derivation_.op;
    if (op == Op::lane) return out.build.i32(0);
    if (op == Op::sext && operands_[0].wide_base) return operands_[0].wide_base;
    return apply(op, type_, [](const Lanes& operand, bool) { return operand.base; });
  }

  Value widened(Value word) { return out.convert(Op::sext, Type::i64, word); }

  /// Lane 0 may be inactive, and overflow where no active lane does.
  Value wide_base() {
    return apply(derivation_.op, Type::i64, [&](const Lanes& operand, bool steering) {
      if (steering) return operand.base;
      return operand.wide_base ? operand.wide_base : widened(operand.base);
    });
  }

  Value both(Value a, Value b) { return a && b ? out.fold(Op::bit_and, a, b) : a ? a : b; }

  /// Whether the operation treats the last lane's value as it does the first's.
  Value stays_within_boundaries() {
    const bool is_reversed = operands_.front().progression.stride == 0;
    const Lanes& moving = is_reversed ? operands_.back() : operands_.front();
    const Value other = (is_reversed ? operands_.front() : operands_.back()).base;
    const Type type = out.build.type(moving.base);
    const Value first = moving.base;
    const Value span = out.build.constant(type, moving.progression.span(out.lanes));
    const Value last = out.fold(Op::add, first, span);
    const Op op = instruction_.op;
    const bool is_signed = op == Op::sext || op == Op::smin || op == Op::smax;
    const Op at_most = is_signed ? Op::sle : Op::ule;
    const Value rises = out.compare(at_most, first, last);
    if (is_bound(op)) {
      const bool is_upper = op == Op::smin || op == Op::umin;
      return both(
          rises, is_upper ? out.compare(at_most, last, other) : out.compare(at_most, other, first));
    }
    if (is_integer_division(op)) {
      const Value signs = out.fold(Op::bit_or, out.fold(Op::bit_or, first, last), other);
      const Value rest =
          out.fold(op == Op::sdiv || op == Op::srem ? Op::srem : Op::urem, first, other);
      return both(out.compare(Op::sle, out.build.constant(type, 0), signs),
                  out.compare(Op::ult, out.fold(Op::add, rest, span), other));
    }
    if (op == Op::sext || op == Op::zext) return rises;
    const Value bits = out.fold(op, first, other);
    const Value last_bits = out.fold(op, last, other);
    const bool is_remainder = op == Op::bit_and && derivation_.progression.stride != 0;
    return out.compare(is_remainder ? Op::ult : Op::eq, bits, last_bits);
  }

  LaneBuilder& out;
  const Instruction& instruction_;
  Type type_;
  const Derivation& derivation_;
  std::span<const Lanes> operands_;
};

}  // namespace

Lanes emit_arithmetic(LaneBuilder& out, const Instruction& instruction, Type type,
                      const Derivation& derivation, std::span<const Lanes> operands) {
  return Arithmetic(out, instruction, type, derivation, operands).emit();
}

}  // namespace kiln::passes
