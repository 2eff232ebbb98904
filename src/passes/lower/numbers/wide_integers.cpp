#include "passes/lower/numbers/wide_integers.hpp"

#include "passes/analysis/known_bits.hpp"
#include "passes/analysis/speculation.hpp"
#include "passes/splitter.hpp"
#include "support/bits.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

struct Halves {
  Value low;
  Value high;

  operator Values() const { return {low, high}; }  // NOLINT(google-explicit-constructor)
};

/// 64-bit arithmetic from 32-bit operations. It takes no short cut that folding finds afterwards,
/// such as that of a constant count or a high half of zero.
class HalvesBuilder {
 public:
  HalvesBuilder(Builder& builder, bool has_high_product)
      : build_(builder), has_high_product_(has_high_product) {}

  Value op(Op op, Value a, Value b) { return build_.op(op, {a, b}); }
  Value op(Op op, Value a, std::int64_t b) { return build_.op(op, {a, build_.i32(b)}); }
  Halves each(Op with, Halves a, Halves b) {
    return {op(with, a.low, b.low), op(with, a.high, b.high)};
  }
  Halves select(Value condition, Halves yes, Halves no) {
    return {build_.select(condition, yes.low, no.low), build_.select(condition, yes.high, no.high)};
  }

  Halves zero_extend(Value word) { return {word, build_.i32(0)}; }
  Halves sign_extend(Value word) { return {word, op(Op::ashr, word, 31)}; }

  Halves add(Halves a, Halves b) {
    const auto [low, high] = each(Op::add, a, b);
    return {low, op(Op::add, high, one_if(op(Op::ult, low, b.low)))};
  }

  Halves subtract(Halves a, Halves b) {
    const auto [low, high] = each(Op::sub, a, b);
    return {low, op(Op::sub, high, one_if(op(Op::ult, a.low, b.low)))};
  }

  /// No sum of these 16-bit products overflows.
  Value multiply_high(Value a, Value b) {
    if (has_high_product_) return op(Op::umul_high, a, b);
    const Halves x = quarters(a);
    const Halves y = quarters(b);
    const Value lowest = op(Op::lshr, op(Op::mul, x.low, y.low), 16);
    const Halves first = quarters(op(Op::add, op(Op::mul, x.high, y.low), lowest));
    const Value second = op(Op::lshr, op(Op::add, op(Op::mul, x.low, y.high), first.low), 16);
    return op(Op::add, op(Op::add, op(Op::mul, x.high, y.high), first.high), second);
  }

  Halves multiply_wide(Value a, Value b) { return {op(Op::mul, a, b), multiply_high(a, b)}; }

  Halves multiply(Halves a, Halves b) {
    const auto [low, high] = multiply_wide(a.low, b.low);
    const Value across = op(Op::add, op(Op::mul, a.low, b.high), op(Op::mul, a.high, b.low));
    return {low, op(Op::add, high, across)};
  }

  Halves multiply_high(Halves a, Halves b) {
    const Halves lowest = zero_extend(multiply_high(a.low, b.low));
    const Halves first = add(multiply_wide(a.high, b.low), lowest);
    const Halves second = add(multiply_wide(a.low, b.high), zero_extend(first.low));
    const Halves highest = multiply_wide(a.high, b.high);
    return add(add(highest, zero_extend(first.high)), zero_extend(second.high));
  }

  Value funnel_left(Value high, Value low, Value count) {
    const Value by = op(Op::bit_and, count, 31);
    return op(Op::bit_or, op(Op::shl, high, by), spilled(Op::lshr, low, by));
  }

  Halves shift(Op kind, Halves value, Value count) {
    const Value by = op(Op::bit_and, count, 31);
    const Value is_far = op(Op::ne, op(Op::bit_and, count, 32), 0);
    if (kind == Op::shl) {
      const Value low = op(Op::shl, value.low, by);
      return select(is_far, {build_.i32(0), low}, {low, funnel_left(value.high, value.low, by)});
    }
    const Value high = op(kind, value.high, by);
    const Value low = op(Op::bit_or, op(Op::lshr, value.low, by), spilled(Op::shl, value.high, by));
    const Value fill = kind == Op::ashr ? op(Op::ashr, value.high, 31) : build_.i32(0);
    return select(is_far, {high, fill}, {low, high});
  }

  /// Counts on into `second` if `first` has nothing but zeros.
  Value count_zeros(Op kind, Value first, Value second) {
    const Value is_empty = op(Op::eq, first, 0);
    return op(Op::add, build_.op(kind, {build_.select(is_empty, second, first)}),
              build_.select(is_empty, build_.i32(32), build_.i32(0)));
  }

  Value compare(Op kind, Halves a, Halves b) {
    if (kind == Op::eq || kind == Op::ne) {
      const auto [low, high] = each(kind, a, b);
      return op(kind == Op::eq ? Op::bit_and : Op::bit_or, low, high);
    }
    const bool is_strict = kind == Op::slt || kind == Op::ult;
    // Tests of the sign or of a double's exponent need the high halves alone.
    if (is(a.low, is_strict ? -1 : 0) || is(b.low, is_strict ? 0 : -1))
      return op(kind, a.high, b.high);
    const Value low = op(is_strict ? Op::ult : Op::ule, a.low, b.low);
    const Value is_tied = op(Op::eq, a.high, b.high);
    return build_.select(is_tied, low, op(kind, a.high, b.high));
  }

  /// A signed comparison in which one side is an extended i32. All but the comparison of the low
  /// halves depends on the other side alone, which is typically a size that never changes.
  Value compare_with_narrow(Op kind, Halves a, Halves b, bool a_is_narrow) {
    const Halves wide = a_is_narrow ? b : a;
    const Value fits = op(Op::eq, sign_extend(wide.low).high, wide.high);
    const Value is_negative = op(Op::slt, wide.high, 0);
    const Value beyond = a_is_narrow ? build_.logical_not(is_negative) : is_negative;
    return build_.select(fits, op(kind, a.low, b.low), beyond);
  }

 private:
  bool is(Value word, std::int64_t number) { return word == build_.i32(number); }
  Value one_if(Value condition) { return build_.select(condition, build_.i32(1), build_.i32(0)); }
  Halves quarters(Value word) { return {op(Op::bit_and, word, 0xFFFF), op(Op::lshr, word, 16)}; }

  /// `word` shifted by 32 - count, in two steps because the count may be zero.
  Value spilled(Op kind, Value word, Value count) {
    const Value first = op(kind, word, 1);
    return op(kind, first, op(Op::bit_xor, count, 31));
  }

  Builder& build_;
  bool has_high_product_;
};

class LowerWideIntegers final : public Splitter {
 public:
  LowerWideIntegers(Module& whole, FunctionId function, Builder& builder, bool has_high_product)
      : Splitter(whole, function, builder, Type::i64, {Type::i32, Type::i32}),
        make_(builder, has_high_product),
        known_(find_known_bits(whole, source)) {}

 private:
  Values split(Value whole) override {
    if (const auto constant = build.function().constant(whole)) {
      return {build.constant(Type::i32, constant->bits),
              build.constant(Type::i32, constant->bits >> 32)};
    }
    return {build.op(Op::low_word, {whole}),
            build.op(Op::low_word, {make_.op(Op::lshr, whole, 32)})};
  }

  Value join(const Values& parts) override {
    const Value low = build.op(Op::zext, {parts[0]});
    return make_.op(Op::bit_or, low, make_.op(Op::shl, build.op(Op::zext, {parts[1]}), 32));
  }

  Values expand(const Instruction& instruction) override {
    if (!is_pure(instruction.op) || instruction.operands.empty()) return {};
    Values parts = source.type(instruction.operands[0]) == Type::i64 ? of_wide(instruction)
                                                                     : of_narrow(instruction);
    if (parts.size() == 2 && is_word(instruction.result())) parts[1] = build.i32(0);
    return parts;
  }

  Values of_narrow(const Instruction& instruction) {
    const auto in = [&](std::size_t index) { return map(instruction.operands[index]); };
    switch (instruction.op) {
      case Op::zext: return make_.zero_extend(in(0));
      case Op::sext: return make_.sign_extend(in(0));
      case Op::umul_high: return {make_.multiply_high(in(0), in(1))};
      case Op::umul_wide: return make_.multiply_wide(in(0), in(1));
      case Op::smul_wide: return make_.multiply(make_.sign_extend(in(0)), make_.sign_extend(in(1)));
      case Op::funnel_shl: return {make_.funnel_left(in(0), in(1), in(2))};
      default: return {};
    }
  }

  Values of_wide(const Instruction& instruction) {
    const Op op = instruction.op;
    const Halves a = halves(instruction.operands[0]);
    switch (op) {
      case Op::low_word: return {a.low};
      case Op::count_ones:
        return {make_.op(Op::add, build.op(op, {a.low}), build.op(op, {a.high}))};
      case Op::leading_zeros: return {make_.count_zeros(op, a.high, a.low)};
      case Op::trailing_zeros: return {make_.count_zeros(op, a.low, a.high)};
      case Op::shl:
      case Op::lshr:
      case Op::ashr: return make_.shift(op, a, map(instruction.operands[1]));
      default: break;
    }
    if (instruction.operands.size() != 2) return {};
    return of_two(op, instruction.operands[0], instruction.operands[1]);
  }

  Values of_two(Op op, Value left, Value right) {
    const Halves a = halves(left);
    const Halves b = halves(right);
    switch (op) {
      case Op::add: return may_carry(left, right) ? make_.add(a, b) : make_.each(op, a, b);
      case Op::sub: return make_.subtract(a, b);
      case Op::mul: return make_.multiply(a, b);
      case Op::umul_high: return make_.multiply_high(a, b);
      case Op::bit_and:
      case Op::bit_or:
      case Op::bit_xor: return make_.each(op, a, b);
      case Op::smin: return make_.select(compare(Op::slt, left, right), a, b);
      case Op::smax: return make_.select(compare(Op::slt, left, right), b, a);
      case Op::umin: return make_.select(compare(Op::ult, left, right), a, b);
      case Op::umax: return make_.select(compare(Op::ult, left, right), b, a);
      case Op::eq:
      case Op::ne:
      case Op::slt:
      case Op::sle:
      case Op::ult:
      case Op::ule: return {compare(op, left, right)};
      default: return {};
    }
  }

  Value compare(Op op, Value left, Value right) {
    const Halves a = halves(left);
    const Halves b = halves(right);
    const bool left_is_narrow = source.definition(left, Op::sext) != nullptr;
    const bool has_narrow = left_is_narrow || source.definition(right, Op::sext) != nullptr;
    return has_narrow && (op == Op::slt || op == Op::sle)
               ? make_.compare_with_narrow(op, a, b, left_is_narrow)
               : make_.compare(op, a, b);
  }

  Halves halves(Value value) {
    const Values parts = parts_of(value);
    return {parts[0], is_word(value) ? build.i32(0) : parts[1]};
  }

  bool is_word(Value value) const { return known_[value].largest() <= low_bits(32); }

  bool may_carry(Value a, Value b) const {
    return (known_[a].largest() & low_bits(32)) + (known_[b].largest() & low_bits(32)) >
           low_bits(32);
  }

  HalvesBuilder make_;
  Table<ValueInfo, KnownBits> known_;
};

bool is_wide_division(const Function& function, const Instruction& instruction) {
  return is_integer_division(instruction.op) && function.type(instruction.result()) == Type::i64;
}

class NarrowDivisions final : public Rewriter {
 public:
  NarrowDivisions(const Function& function, Builder& builder, const Module& module)
      : Rewriter(function, builder), known_(find_known_bits(module, function)) {}

 private:
  void rewrite(const Instruction& instruction) override {
    const Op op = instruction.op;
    const bool is_quotient = op == Op::sdiv || op == Op::udiv;
    const Values& in = instruction.operands;
    if (!is_wide_division(source, instruction) ||
        (known_[in[0]].largest() | known_[in[1]].largest()) > low_bits(32)) {
      return void(copy(instruction));
    }
    const Values words{build.op(Op::low_word, {map(in[0])}), build.op(Op::low_word, {map(in[1])})};
    const Value narrow = build.op(is_quotient ? Op::udiv : Op::urem, words);
    bind(instruction.result(), build.op(Op::zext, {narrow}));
  }

  Table<ValueInfo, KnownBits> known_;
};

}  // namespace

void lower_wide_integers(Module& module, bool has_high_product) {
  split_values<LowerWideIntegers>(module, has_high_product);
}

bool narrow_divisions(Module& module) {
  return rewrite_functions_with<NarrowDivisions>(module, is_wide_division, module);
}

}  // namespace kiln::passes
