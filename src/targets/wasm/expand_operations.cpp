#include "targets/wasm/expand_operations.hpp"

#include <span>

#include "passes/rewriter.hpp"
#include "targets/wasm/spelling.hpp"

namespace kiln::wasm {
namespace {

using namespace ir;

enum class Which : std::uint8_t { all, high_products };

class ExpandOperations final : public passes::Rewriter {
 public:
  ExpandOperations(const Function& function, Builder& builder, const Target& target, Which which)
      : Rewriter(function, builder), target_(target), which_(which) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (which_ == Which::high_products && instruction.op != Op::umul_high) {
      return void(copy(instruction));
    }
    if (is_pure(instruction.op)) {
      const Value result = expanded(instruction.op, map(instruction.operands));
      if (result) return bind(instruction.result(), result);
    } else if ((is_access(instruction.op) || is_lanes_access(instruction.op)) &&
               element_of(source.accessed_type(instruction)) == Type::ptr) {
      return access_as_integers(instruction);
    }
    copy(instruction);
  }

  void access_as_integers(const Instruction& access) {
    Instruction changed = mapped(access);
    for (Value& operand : std::span(changed.operands).subspan(1)) {
      if (element_of(build.type(operand)) == Type::ptr) operand = as(Type::i64, operand);
    }
    const Type bits = with_lanes(Type::i64, lanes_of(source.accessed_type(access)));
    Values results = build.append(std::move(changed), Types(access.results.size(), bits)).results;
    for (Value& result : results) result = as(Type::ptr, result);
    bind(access.results, results);
  }

  /// None for an operation that stays.
  Value expanded(Op code, const Values& in) {
    if (in.empty()) return {};
    const Type type = build.type(in[0]);
    switch (code) {
      case Op::sdiv:
      case Op::udiv:
      case Op::srem:
      case Op::urem: return op(code, in[0], safe_divisor(code, in[0], in[1]));
      case Op::smul_wide:
      case Op::umul_wide: return wide_product(code, in[0], in[1]);
      case Op::umul_high: return high_product(in[0], in[1]);
      case Op::smin:
      case Op::smax:
      case Op::umin:
      case Op::umax: return extreme(code, in[0], in[1]);
      case Op::ult:
      case Op::ule: return compare(code, in[0], in[1]);
      case Op::fmin: return first_unless(op(Op::flt, in[1], in[0]), in[0], in[1]);
      case Op::fmax: return first_unless(op(Op::flt, in[0], in[1]), in[0], in[1]);
      case Op::mad:
        if (target_.fuses && is_vector(type)) return build.op(Op::fma, in);
        return op(Op::fadd, op(Op::fmul, in[0], in[1]), in[2]);
      case Op::funnel_shl: return funnel(in[0], in[1], in[2]);
      case Op::copysign: return is_vector(type) ? with_sign(in[0], in[1]) : Value{};
      case Op::permute: return build.append({code, {in[0], byte_sources(in[1])}}, {type}).result();
      case Op::within:
      case Op::to_space: return in[0];
      default: return {};
    }
  }

  Value op(Op code, Value a, Value b) { return build.op(code, {a, b}); }
  Value like(Value model, std::uint64_t bits) { return build.constant(build.type(model), bits); }
  Value top_bit(Value model) { return like(model, 1ULL << (bit_width(build.type(model)) - 1)); }

  Value as(Type element, Value value) {
    return build.convert(Op::bitcast, with_lanes(element, lanes_of(build.type(value))), value);
  }

  Value safe_divisor(Op code, Value dividend, Value divisor) {
    const auto known = build.function().constant(divisor);
    if (known && known->as_signed() > 0) return divisor;
    Value traps = op(Op::eq, divisor, like(divisor, 0));
    if (code == Op::sdiv) {
      const Value least = top_bit(dividend);
      const Value negates = op(Op::eq, divisor, like(divisor, ~std::uint64_t{0}));
      traps = op(Op::bit_or, traps, op(Op::bit_and, negates, op(Op::eq, dividend, least)));
    }
    return build.select(traps, like(divisor, 1), divisor);
  }

  Value wide_product(Op code, Value a, Value b) {
    if (is_vector(build.type(a))) return op(code, a, b);
    const Op extension = code == Op::smul_wide ? Op::sext : Op::zext;
    const Value left = build.op(extension, {a});
    return op(Op::mul, left, build.op(extension, {b}));
  }

  Value high_product(Value a, Value b) {
    const auto high = [&](Value wide) { return op(Op::lshr, wide, build.i32(32)); };
    const auto low = [&](Value wide) { return op(Op::bit_and, wide, like(wide, UINT32_MAX)); };
    if (bit_width(build.type(a)) == 32) {
      return build.op(Op::low_word, {high(wide_product(Op::umul_wide, a, b))});
    }
    const Values halves{low(a), high(a), low(b), high(b)};
    const auto add_product = [&](Value sum, int left, int right) {
      return op(Op::add, sum, op(Op::mul, halves[left], halves[2 + right]));
    };
    const Value first = add_product(high(op(Op::mul, halves[0], halves[2])), 1, 0);
    const Value second = high(add_product(low(first), 0, 1));
    return add_product(op(Op::add, high(first), second), 1, 1);
  }

  /// WebAssembly's own minimum and maximum let a NaN win.
  Value first_unless(Value second_wins, Value first, Value second) {
    return build.select(op(Op::bit_or, second_wins, op(Op::fne, first, first)), second, first);
  }

  /// Vectors of i64 have only a signed order.
  Value compare(Op code, Value a, Value b) {
    if (code == Op::slt || parts_of(build.type(a)) == 1) return op(code, a, b);
    const Value left = op(Op::bit_xor, a, top_bit(a));
    return op(code == Op::ult ? Op::slt : Op::sle, left, op(Op::bit_xor, b, top_bit(b)));
  }

  Value extreme(Op code, Value a, Value b) {
    if (build.type(a) == with_lanes(Type::i32, lanes)) return {};
    const Value less = compare(code == Op::smin || code == Op::smax ? Op::slt : Op::ult, a, b);
    return code == Op::smin || code == Op::umin ? build.select(less, a, b)
                                                : build.select(less, b, a);
  }

  Value with_sign(Value size, Value sign) {
    const Type element = element_of(build.type(size));
    const Value bits = as(integer_like(element), build.op(Op::fabs, {size}));
    const Value sign_bit = op(Op::bit_and, as(integer_like(element), sign), top_bit(bits));
    return as(element, op(Op::bit_or, bits, sign_bit));
  }

  Value byte_sources(Value sources) {
    const Value lane = op(Op::bit_and, sources, like(sources, lanes - 1));
    return op(Op::add, op(Op::mul, lane, like(lane, 0x0404'0404)), like(lane, 0x0302'0100));
  }

  Value funnel(Value high, Value low, Value count) {
    if (!is_vector(build.type(high))) return high == low ? Value{} : funnel_by(high, low, count);
    if (const auto known = build.function().constant(count)) {
      return funnel_by(high, low, build.constant(Type::i32, known->bits));
    }
    // All lanes of a vector shift by one count, so each bit of theirs takes a step.
    for (std::uint32_t step = 1; step < 32; step *= 2) {
      const Value skips = op(Op::eq, op(Op::bit_and, count, like(count, step)), like(count, 0));
      high = build.select(skips, high, funnel_by(high, low, build.i32(step)));
      low = build.select(skips, low, op(Op::shl, low, build.i32(step)));
    }
    return high;
  }

  /// Unless the count is known, the low word moves in two steps: one of 32 bits is not defined.
  Value funnel_by(Value high, Value low, Value count) {
    const Value up = op(Op::bit_and, count, build.i32(31));
    const auto known = build.function().constant(count);
    if (known && known->bits % 32 == 0) return high;
    const Value start = known ? low : op(Op::lshr, low, build.i32(1));
    const Value carried = op(Op::lshr, start, op(Op::sub, build.i32(known ? 32 : 31), up));
    return op(Op::bit_or, op(Op::shl, high, up), carried);
  }

  Target target_;
  Which which_;
};

}  // namespace

bool computes_on_vectors(Op op, Type result, Type last_operand) {
  switch (op) {
    case Op::umul_high: return bit_width(result) == 32;
    case Op::smin:
    case Op::smax:
    case Op::umin:
    case Op::umax:
    case Op::ult:
    case Op::ule:
    case Op::fmin:
    case Op::fmax:
    case Op::mad:
    case Op::funnel_shl:
    case Op::copysign:
    case Op::to_space: return true;
    default: return !pattern(op, result, last_operand, last_operand).empty();
  }
}

void expand_operations(Module& module, const Target& target) {
  for (Function& function : module.functions)
    passes::rewrite_function<ExpandOperations>(function, target, Which::all);
}

bool expand_high_products(Module& module, const Target& target) {
  bool found = false;
  for (Function& function : module.functions) {
    if (!function.contains(Op::umul_high)) continue;
    passes::rewrite_function<ExpandOperations>(function, target, Which::high_products);
    found = true;
  }
  return found;
}

}  // namespace kiln::wasm
