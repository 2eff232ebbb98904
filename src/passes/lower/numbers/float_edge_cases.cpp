#include "passes/lower/numbers/float_edge_cases.hpp"

#include <cmath>

#include "passes/analysis/known_bits.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

constexpr std::uint32_t sign_bit = 0x8000'0000;
constexpr std::uint32_t least_normal_bits = 0x0080'0000;
constexpr std::uint32_t infinity_bits = 0x7F80'0000;

class LowerFloatEdgeCases final : public Rewriter {
 public:
  LowerFloatEdgeCases(const Function& function, Builder& builder, const Module& module)
      : Rewriter(function, builder), known_(find_known_bits(module, function)) {}

 private:
  void rewrite(const Instruction& instruction) override {
    const Value result = lower(instruction);
    result ? bind(instruction.result(), result) : void(copy(instruction));
  }

  Value lower(const Instruction& instruction) {
    const Values& in = instruction.operands;
    switch (instruction.op) {
      case Op::feq:
      case Op::flt:
      case Op::fle: return compare(instruction.op, in[0], in[1]);
      case Op::fne: return build.logical_not(compare(Op::feq, in[0], in[1]));
      case Op::fmin:
      case Op::fmax: return extreme(instruction.op, in[0], in[1]);
      case Op::copysign:
        return build.convert(Op::bitcast, Type::f32,
                             build.op(Op::bit_or, {magnitude(in[0]), masked(in[1], sign_bit)}));
      case Op::exp2_approx:
        return build.select(is_number(in[0]), build.op(Op::exp2_approx, {map(in[0])}), map(in[0]));
      case Op::log2_approx: return logarithm(in[0]);
      case Op::float_to_half:
      case Op::add_halves:
      case Op::sub_halves:
      case Op::mul_halves: return kept_apart(instruction);
      case Op::signed_to_float: return from_signed(in[0]);
      case Op::unsigned_to_float: return from_unsigned(in[0]);
      case Op::float_to_unsigned: return to_unsigned(in[0]);
      default: return {};
    }
  }

  /// Whether it is +0 or more, or else a NaN of either sign, as a sum of squares is.
  bool is_never_negative(Value value, int depth = 6) const {
    const Instruction* from = source.definition(value);
    if (from == nullptr || depth == 0) return is_positive_normal_constant(value);
    const Values& in = from->operands;
    switch (from->op) {
      case Op::fabs: return true;
      case Op::fmul: return in[0] == in[1];
      case Op::fma:
      case Op::mad: return in[0] == in[1] && is_never_negative(in[2], depth - 1);
      case Op::fadd:
        return is_never_negative(in[0], depth - 1) && is_never_negative(in[1], depth - 1);
      default: return false;
    }
  }

  /// As a number that has been clamped is not.
  bool is_never_nan(Value value, int depth = 6) const {
    if (source.constant(value)) return !is_nan_constant(value);
    const Instruction* from = depth > 0 ? source.definition(value) : nullptr;
    if (from == nullptr) return false;
    const auto holds_for = [&](std::size_t index) {
      return is_never_nan(from->operands[index], depth - 1);
    };
    const auto is_ordinary = [&](std::size_t index) {
      const auto constant = source.constant(from->operands[index]);
      return constant && std::isnormal(static_cast<float>(constant->as_double()));
    };
    switch (from->op) {
      case Op::signed_to_float:
      case Op::unsigned_to_float: return true;
      case Op::fmin:
      case Op::fmax: return holds_for(0) || holds_for(1);
      case Op::select: return holds_for(1) && holds_for(2);
      case Op::fneg:
      case Op::fabs:
      case Op::floor:
      case Op::ceil:
      case Op::trunc:
      case Op::rint: return holds_for(0);
      case Op::fadd:
      case Op::fsub:
      case Op::fmul: return is_ordinary(1) && holds_for(0);
      case Op::fma:
      case Op::mad: return is_ordinary(1) && is_ordinary(2) && holds_for(0);
      default: return false;
    }
  }

  bool is_positive_normal_constant(Value value) const {
    const auto constant = source.constant(value);
    return constant && constant->bits >= least_normal_bits && constant->bits < infinity_bits;
  }

  Value compare(Op op, Value a, Value b) {
    if (is_nan_constant(a) || is_nan_constant(b)) return build.boolean(false);
    if (op == Op::feq && (infinity_sign(a) != 0 || infinity_sign(b) != 0)) {
      return build.op(Op::eq, {bits(a), bits(b)});
    }
    // The usual test of an iteration. Such numbers are in the order of their bits, below all NaNs.
    if (op != Op::feq && is_never_negative(a) && is_positive_normal_constant(b)) {
      return build.op(op == Op::flt ? Op::ult : Op::ule, {bits(a), bits(b)});
    }
    const Value ordered = build.op(Op::bit_and, {is_number(a), is_number(b)});
    return build.op(Op::bit_and, {compare_numbers(op, a, b), ordered});
  }

  Value compare_numbers(Op op, Value a, Value b) {
    if (a == b) return build.boolean(op != Op::flt);
    const int order = infinity_sign(b) - infinity_sign(a);
    if (order == 0) return build.op(op, {map(a), map(b)});
    // Unless they are the same infinity, `order` tells which is less.
    if (op == Op::fle && order < 0) return build.op(Op::eq, {bits(a), bits(b)});
    if (op == Op::flt && order > 0) return build.op(Op::ne, {bits(a), bits(b)});
    return build.boolean(order > 0);
  }

  Value extreme(Op op, Value a, Value b) {
    // An infinite operand wins or loses outright, so the shader need not see it.
    const int winning_sign = op == Op::fmin ? -1 : 1;
    const int lead = (infinity_sign(a) - infinity_sign(b)) * winning_sign;
    const Value of_numbers = lead == 0 ? build.op(op, {map(a), map(b)}) : map(lead > 0 ? a : b);
    const Value unless_a_is_nan = build.select(is_number(b), of_numbers, map(a));
    return build.select(is_number(a), unless_a_is_nan, map(b));
  }

  /// Only a positive, normal operand is left to the device.
  Value logarithm(Value x) {
    const Value is_zero = build.op(Op::ult, {magnitude(x), build.i32(least_normal_bits)});
    const Value is_finite = build.op(Op::ult, {bits(x), build.i32(infinity_bits)});
    // A negative number becomes a NaN, and a NaN or infinity stays what it is.
    const Value other =
        build.op(Op::bit_or, {bits(x), build.op(Op::ashr, {bits(x), build.i32(31)})});
    const Value found = build.convert(Op::bitcast, Type::i32, build.op(Op::log2_approx, {map(x)}));
    const Value unless_zero = build.select(is_finite, found, other);
    return build.convert(Op::bitcast, Type::f32,
                         build.select(is_zero, build.i32(sign_bit | infinity_bits), unless_zero));
  }

  /// A compiler would skip the rounding of a half that it sees go into another operation.
  Value kept_apart(const Instruction& rounding) {
    return build.op(Op::bit_or, {copy(rounding).result(), build.op(Op::opaque_zero, {})});
  }

  /// Mesa takes a round trip through an integer for `trunc`, which can give -0.
  Value from_signed(Value word) {
    if (!source.definition(word, Op::float_to_signed)) return {};
    return build.select(build.op(Op::eq, {map(word), build.i32(0)}), build.constant(Type::f32, 0),
                        build.convert(Op::signed_to_float, Type::f32, map(word)));
  }

  /// Both halves and their product with 2^16 are exact, so only the sum rounds.
  Value from_unsigned(Value word) {
    const auto convert = [&](Value value) {
      return build.convert(Op::signed_to_float, Type::f32, value);
    };
    if (known_[word].is_non_negative(Type::i32)) return convert(map(word));
    const Value high = convert(build.op(Op::lshr, {map(word), build.i32(16)}));
    const Value low = convert(build.op(Op::bit_and, {map(word), build.i32(0xFFFF)}));
    return build.op(Op::mad,
                    {high, build.function().intern(Constant::of_float(Type::f32, 0x1p16)), low});
  }

  /// From 2^31 on, the result is the significand.
  Value to_unsigned(Value number) {
    const Value limit = build.constant(Type::i32, Constant::of_float(Type::f32, 0x1p31).bits);
    const Value is_small = build.op(Op::slt, {bits(number), limit});
    const Value small = build.convert(Op::float_to_signed, Type::i32, map(number));
    const Value fraction = build.op(Op::shl, {bits(number), build.i32(8)});
    return build.select(is_small, small, build.op(Op::bit_or, {fraction, build.i32(sign_bit)}));
  }

  Value bits(Value number) { return build.convert(Op::bitcast, Type::i32, map(number)); }
  Value masked(Value number, std::uint32_t mask) {
    return build.op(Op::bit_and, {bits(number), build.i32(mask)});
  }
  Value magnitude(Value number) { return masked(number, ~sign_bit); }

  Value is_number(Value value) {
    if (is_never_nan(value)) return build.boolean(true);
    return build.op(Op::ule, {magnitude(value), build.i32(infinity_bits)});
  }

  bool is_nan_constant(Value value) const {
    const auto constant = source.constant(value);
    return constant && std::isnan(constant->as_double());
  }

  /// Zero for anything but an infinite constant.
  int infinity_sign(Value value) const {
    const auto constant = source.constant(value);
    if (!constant || !std::isinf(constant->as_double())) return 0;
    return constant->as_double() < 0 ? -1 : 1;
  }

  Table<ValueInfo, KnownBits> known_;
};

}  // namespace

bool lower_float_edge_cases(Module& module) {
  constexpr auto has_edge_cases =
      is_one_of<Op::feq, Op::fne, Op::flt, Op::fle, Op::fmin, Op::fmax, Op::copysign,
                Op::exp2_approx, Op::log2_approx, Op::signed_to_float, Op::unsigned_to_float,
                Op::float_to_unsigned, Op::float_to_half, Op::add_halves, Op::sub_halves,
                Op::mul_halves>;
  return rewrite_functions_with<LowerFloatEdgeCases>(module, has_edge_cases, module);
}

}  // namespace kiln::passes
