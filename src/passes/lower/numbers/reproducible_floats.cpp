#include "passes/lower/numbers/reproducible_floats.hpp"

#include <limits>

#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

/// Whether a NaN from it may have any bits, and so it ignores those of a NaN operand.
bool makes_any_nan(Op op) {
  switch (op) {
    case Op::fadd:
    case Op::fsub:
    case Op::fmul:
    case Op::fdiv:
    case Op::sqrt:
    case Op::fma:
    case Op::mad:
    case Op::fmin:
    case Op::fmax:
    case Op::floor:
    case Op::ceil:
    case Op::trunc:
    case Op::rint:
    case Op::rcp_approx:
    case Op::rsqrt_approx:
    case Op::fconvert: return true;
    default: return false;
  }
}

bool compares_floats(Op op) { return op >= Op::feq && op <= Op::fle; }

/// Each result is emitted bare and with its NaN settled. Arithmetic takes the bare one, so along a
/// chain of it the other is dead code.
class ReproducibleFloats final : public Rewriter {
 public:
  ReproducibleFloats(const Function& function, Builder& builder)
      : Rewriter(function, builder), bare_(function.values) {}

 private:
  void rewrite(const Instruction& instruction) override {
    const Op op = instruction.op;
    if (!makes_any_nan(op) && !compares_floats(op)) return void(copy(instruction));
    Values in;
    for (const Value operand : instruction.operands) {
      in.push_back(bare_[operand] ? bare_[operand] : map(operand));
    }
    const Value result = instruction.result();
    if (compares_floats(op)) return bind(result, build.op(op, in));
    bare_[result] = compute(op, in, source.type(result));
    bind(result, with_settled_nan(bare_[result]));
  }

  Value compute(Op op, const Values& in, Type type) {
    switch (op) {
      case Op::mad: return build.op(Op::fadd, {build.op(Op::fmul, {in[0], in[1]}), in[2]});
      case Op::rcp_approx: return reciprocal(in[0]);
      case Op::rsqrt_approx: return reciprocal(build.op(Op::sqrt, {in[0]}));
      case Op::fmin:
      case Op::fmax: return extreme(op, in[0], in[1]);
      case Op::fconvert: return build.convert(op, type, in[0]);
      default: return build.op(op, in);
    }
  }

  Value reciprocal(Value x) {
    return build.op(Op::fdiv, {build.function().intern(Constant::of_float(Type::f32, 1)), x});
  }

  /// Devices also differ on whether a signalling NaN loses, so this uses neither instruction.
  Value extreme(Op op, Value a, Value b) {
    const bool is_min = op == Op::fmin;
    const Value b_wins =
        build.op(Op::bit_or, {build.op(Op::flt, {is_min ? b : a, is_min ? a : b}), is_nan(a)});
    const Value either = build.op(Op::bit_or, {bits(a), bits(b)});
    const Value are_zeros =
        build.op(Op::eq, {magnitude(either), build.constant(build.type(either), 0)});
    const Value zero = is_min ? either : build.op(Op::bit_and, {bits(a), bits(b)});
    return build.convert(Op::bitcast, build.type(a),
                         build.select(are_zeros, zero, build.select(b_wins, bits(b), bits(a))));
  }

  /// On the bits, where no compiler takes one NaN to be as good as another.
  Value with_settled_nan(Value x) {
    const Value quiet = bits_like(x, std::numeric_limits<double>::quiet_NaN());
    return build.convert(Op::bitcast, build.type(x), build.select(is_nan(x), quiet, bits(x)));
  }

  Value is_nan(Value x) {
    const Value infinite = bits_like(x, std::numeric_limits<double>::infinity());
    return build.op(Op::ult, {infinite, magnitude(bits(x))});
  }

  Value bits(Value x) { return build.convert(Op::bitcast, integer_like(build.type(x)), x); }

  Value bits_like(Value x, double number) {
    const Type type = build.type(x);
    return build.constant(integer_like(type), Constant::of_float(type, number).bits);
  }

  Value magnitude(Value word) {
    const Type type = build.type(word);
    return build.op(Op::bit_and,
                    {word, build.constant(type, UINT64_MAX >> (65 - bit_width(type)))});
  }

  Table<ValueInfo, Value> bare_;
};

}  // namespace

void make_floats_reproducible(Module& module) {
  for (Function& function : module.functions) rewrite_function<ReproducibleFloats>(function);
}

}  // namespace kiln::passes
