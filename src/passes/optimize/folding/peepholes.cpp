#include "passes/optimize/folding/peepholes.hpp"

#include <bit>
#include <cmath>
#include <utility>

#include "passes/optimize/folding/divider.hpp"
#include "support/bits.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// No rule keeps no_signed_wrap unless the new operation overflows only where the old one did, and
/// none turns a `select` into logic: a back end may treat an unspecified value as contagious.
class Peepholes {
 public:
  Peepholes(Folder& folder, const Expression& expression)
      : folder_(folder),
        build_(folder.build),
        function_(folder.build.function()),
        expression_(expression),
        op_(expression.op),
        type_(expression.type),
        a_(expression.operands[0]),
        b_(expression.operands[1]),
        right_(b_ ? function_.constant(b_) : std::nullopt) {}

  Value apply() {
    switch (op_) {
      case Op::add: return add();
      case Op::sub: return subtract();
      case Op::mul: return multiply();
      case Op::sdiv:
      case Op::udiv:
      case Op::srem:
      case Op::urem: return divide();
      case Op::smin:
      case Op::smax:
      case Op::umin:
      case Op::umax: return a_ == b_ ? a_ : Value{};
      case Op::bit_and: return bit_and();
      case Op::bit_or: return bit_or();
      case Op::bit_xor: return bit_xor();
      case Op::shl:
      case Op::lshr:
      case Op::ashr: return shift();
      case Op::fadd:
      case Op::fsub:
      case Op::fmul:
      case Op::fdiv: return float_arithmetic();
      case Op::fneg: return operand_of(a_, Op::fneg);
      case Op::eq:
      case Op::ne:
      case Op::slt:
      case Op::sle:
      case Op::ult:
      case Op::ule: return compare();
      case Op::select: return select();
      case Op::zext: return zero_extend();
      case Op::low_word: return low_word();
      case Op::bitcast: return bitcast();
      case Op::offset: return offset();
      case Op::within: return within();
      default: return {};
    }
  }

 private:
  /// A match of `value op constant`.
  struct WithConstant {
    Value value;
    Constant constant;
    bool no_signed_wrap;
  };

  std::optional<WithConstant> match(Value value, Op op) const {
    const Instruction* found = value ? function_.definition(value, op) : nullptr;
    const auto constant = found ? function_.constant(found->operands[1]) : std::nullopt;
    if (!constant) return std::nullopt;
    return WithConstant{found->operands[0], *constant, found->attributes.no_signed_wrap};
  }

  /// The x of `x op bits`, or none.
  Value match(Value value, Op op, std::uint64_t bits) const {
    const auto found = match(value, op);
    return found && found->constant.bits == bits ? found->value : Value{};
  }

  Value operand_of(Value value, Op op) const {
    const Instruction* found = value ? function_.definition(value, op) : nullptr;
    return found ? found->operands[0] : Value{};
  }

  bool right_is(std::uint64_t bits) const { return right_ && right_->bits == bits; }
  Value constant(std::uint64_t bits) { return build_.constant(type_, bits); }
  std::uint64_t sign_bit() const { return std::uint64_t{1} << (bit_width(type_) - 1); }
  bool no_signed_wrap() const { return expression_.attributes.no_signed_wrap; }
  std::uint64_t largest(Value value) const { return folder_.known(value).largest(); }

  /// A value with the same bits under `mask`, without the steps that only touch other bits.
  Value bits_under(std::uint64_t mask, Value value) const {
    constexpr int deepest = 8;
    for (int depth = 0; depth < deepest; ++depth) {
      if (const auto masked = match(value, Op::bit_and);
          masked && (mask & ~masked->constant.bits) == 0) {
        value = masked->value;
        continue;
      }
      const Instruction* both = function_.definition(value, Op::bit_or);
      if (!both) break;
      const bool first_matters = (largest(both->operands[0]) & mask) != 0;
      if (first_matters && (largest(both->operands[1]) & mask) != 0) break;
      value = both->operands[first_matters ? 0 : 1];
    }
    return value;
  }

  Value add() {
    if (right_is(0)) return a_;
    const auto inner = match(a_, Op::add);
    if (!right_ || !inner) return {};
    const std::uint64_t sum = inner->constant.bits + right_->bits;
    const bool overflows = ((sum ^ inner->constant.bits) & (sum ^ right_->bits) & sign_bit()) != 0;
    return folder_.fold(
        Op::add, inner->value, constant(sum),
        {.no_signed_wrap = no_signed_wrap() && inner->no_signed_wrap && !overflows});
  }

  Value subtract() {
    if (a_ == b_) return constant(0);
    if (right_) {
      return folder_.fold(Op::add, a_, constant(0 - right_->bits),
                          {.no_signed_wrap = no_signed_wrap() && !right_is(sign_bit())});
    }
    if (const Instruction* sum = function_.definition(a_, Op::add)) {
      if (sum->operands[0] == b_) return sum->operands[1];
      if (sum->operands[1] == b_) return sum->operands[0];
    }
    // This is `x - x % 16`. As a mask, it shows its alignment.
    if (const auto rest = match(b_, Op::bit_and); rest && rest->value == a_)
      return folder_.fold(Op::bit_and, a_, constant(~rest->constant.bits));
    if (type_ == Type::i64) {
      return pointer_difference(operand_of(a_, Op::bitcast), operand_of(b_, Op::bitcast));
    }
    const Value bytes = pointer_difference(pointer_in_word(a_), pointer_in_word(b_));
    return bytes ? folder_.convert(Op::low_word, type_, bytes) : Value{};
  }

  /// The pointer whose low 32 bits an i32 is, or none.
  Value pointer_in_word(Value word) const {
    const Value whole = operand_of(operand_of(word, Op::low_word), Op::bitcast);
    return whole && function_.type(whole) == Type::ptr ? whole : Value{};
  }

  /// The pointer that an i32 is all the bits of, or none.
  Value short_pointer(Value word) const {
    return folder_.has_short_pointers() ? pointer_in_word(word) : Value{};
  }

  Value pointer_difference(Value end, Value start) {
    if (!end || !start) return {};
    const Instruction* step = function_.definition(end, Op::offset);
    if (step && step->operands[0] == start) return step->operands[1];
    const std::optional<std::uint64_t> bytes = distance(start, end);
    return bytes ? build_.constant(Type::i64, *bytes) : Value{};
  }

  /// `to - from`, if the two are one value plus constants.
  std::optional<std::uint64_t> distance(Value from, Value to) const {
    const auto split = [&](Value value) {
      const auto sum = match(value, function_.type(value) == Type::ptr ? Op::offset : Op::add);
      return sum ? std::pair(sum->value, sum->constant.bits) : std::pair(value, std::uint64_t{0});
    };
    const auto [from_base, from_offset] = split(from);
    const auto [to_base, to_offset] = split(to);
    return from_base == to_base ? std::optional(to_offset - from_offset) : std::nullopt;
  }

  Value multiply() {
    if (!right_ || !std::has_single_bit(right_->bits)) return {};
    return folder_.fold(Op::shl, a_, build_.i32(std::countr_zero(right_->bits)),
                        {.no_signed_wrap = no_signed_wrap() && !right_is(sign_bit())});
  }

  /// A division that needs a multiplication stays until late, since analyses can read it as it is.
  Value divide() {
    if (!right_) return {};
    const bool is_non_negative = folder_.known(a_).is_non_negative(type_);
    if (std::has_single_bit(magnitude_of(*right_, op_))) {
      return Divider(folder_, op_, a_, is_non_negative).by_constant(*right_);
    }
    if (!is_signed_division(op_) || !is_non_negative || right_->as_signed() < 0) return {};
    return folder_.fold(op_ == Op::sdiv ? Op::udiv : Op::urem, a_, b_);
  }

  /// Whether `outer` has every bit that `inner` can have.
  bool covers(Value outer, Value inner) const {
    return outer == inner || (largest(inner) & ~folder_.known(outer).ones) == 0;
  }

  Value bit_and() {
    if (covers(b_, a_)) return a_;
    if (covers(a_, b_)) return b_;
    if (!right_) return {};
    if (const auto inner = match(a_, Op::bit_and)) {
      return folder_.fold(Op::bit_and, inner->value, constant(inner->constant.bits & right_->bits));
    }
    const Value simpler = bits_under(right_->bits, a_);
    return simpler != a_ ? folder_.fold(Op::bit_and, simpler, b_) : Value{};
  }

  Value bit_or() {
    if (covers(a_, b_)) return a_;
    if (covers(b_, a_)) return b_;
    const Value whole = rejoined(a_, b_);
    return whole ? whole : rejoined(b_, a_);
  }

  /// The i64 that was cut into the two words that `low` and `high` put back in place, or none.
  Value rejoined(Value low, Value high) const {
    const auto word_of = [&](Value wide) {
      return operand_of(operand_of(wide, Op::zext), Op::low_word);
    };
    const Value whole = match(word_of(match(high, Op::shl, 32)), Op::lshr, 32);
    return whole == word_of(low) ? whole : Value{};
  }

  Value bit_xor() {
    if (a_ == b_) return constant(0);
    if (right_is(0)) return a_;
    if (!right_) return {};
    if (const auto inner = match(a_, Op::bit_xor)) {
      return folder_.fold(Op::bit_xor, inner->value, constant(inner->constant.bits ^ right_->bits));
    }
    const Instruction* comparison = function_.definition(a_);
    const std::optional<Op> opposite = comparison ? swapped_opposite(comparison->op) : std::nullopt;
    if (!opposite) return {};
    return folder_.fold({*opposite, type_, {comparison->operands[1], comparison->operands[0]}});
  }

  /// The comparison of b with a that is true when `a op b` is false.
  static std::optional<Op> swapped_opposite(Op op) {
    for (const auto& [one, other] : {std::pair(Op::eq, Op::ne), std::pair(Op::slt, Op::sle),
                                     std::pair(Op::ult, Op::ule), std::pair(Op::feq, Op::fne)}) {
      if (op == one) return other;
      if (op == other) return one;
    }
    return std::nullopt;
  }

  Value shift() {
    const unsigned width = bit_width(type_);
    if (!right_ || right_->bits >= width) return {};
    const auto count = static_cast<unsigned>(right_->bits);
    if (count == 0) return a_;
    if (const auto inner = match(a_, op_); inner && inner->constant.bits + count < width) {
      return folder_.fold(op_, inner->value,
                          build_.constant(Type::i32, inner->constant.bits + count),
                          {.no_signed_wrap = no_signed_wrap() && inner->no_signed_wrap});
    }
    if (op_ == Op::shl) return {};
    if (const Value simpler = bits_under(low_bits(width) & ~low_bits(count), a_); simpler != a_) {
      return folder_.fold(op_, simpler, b_);
    }
    const Value original = match(a_, Op::shl, count);
    if (!original) return {};
    if (op_ == Op::lshr)
      return folder_.fold(Op::bit_and, original, constant(low_bits(width - count)));
    if (count != 32) return {};
    return folder_.convert(Op::sext, type_, folder_.convert(Op::low_word, Type::i32, original));
  }

  Value float_arithmetic() {
    if (!right_) return {};
    const double value = right_->as_double();
    if (op_ == Op::fadd || op_ == Op::fsub) {  // -0 + 0 is 0, so the zero's sign matters.
      return right_is(op_ == Op::fadd ? sign_bit() : 0) ? a_ : Value{};
    }
    if (value == 1) return a_;
    int exponent = 0;
    const bool has_exact_inverse =
        std::abs(std::frexp(value, &exponent)) == 0.5 && std::abs(exponent) < 100;
    if (op_ != Op::fdiv || !has_exact_inverse) return {};
    return folder_.fold(Op::fmul, a_, constant(Constant::of_float(type_, 1 / value).bits));
  }

  Value compare() {
    if (const std::optional<bool> outcome = decide()) return build_.boolean(*outcome);
    if (const Instruction* choice = function_.definition(a_, Op::select);
        choice && right_ && function_.constant(choice->operands[1]) &&
        function_.constant(choice->operands[2])) {
      const auto compare_arm = [&](Value arm) { return folder_.fold({op_, type_, {arm, b_}}); };
      return folder_.select(choice->operands[0], compare_arm(choice->operands[1]),
                            compare_arm(choice->operands[2]));
    }
    // Sign extension keeps the unsigned order as well as the signed one.
    const Value narrow_a = before_sign_extension(a_);
    const Value narrow_b = narrow_a ? before_sign_extension(b_) : Value{};
    return narrow_b ? folder_.fold({op_, type_, {narrow_a, narrow_b}}) : Value{};
  }

  Value before_sign_extension(Value value) {
    const std::optional<Constant> wide = function_.constant(value);
    const bool fits =
        wide && wide->type == Type::i64 && std::in_range<std::int32_t>(wide->as_signed());
    return fits ? build_.i32(wide->as_signed()) : operand_of(value, Op::sext);
  }

  std::optional<bool> decide() const {
    if (op_ == Op::eq || op_ == Op::ne) {
      if (a_ == b_) return op_ == Op::eq;
      return surely_differ() ? std::optional(op_ == Op::ne) : std::nullopt;
    }
    const bool is_strict = op_ == Op::slt || op_ == Op::ult;
    if (a_ == b_) return !is_strict;
    if (function_.type(a_) == Type::ptr) {
      const std::optional<std::uint64_t> bytes = distance(a_, b_);
      if (!bytes) return std::nullopt;
      return static_cast<std::int64_t>(*bytes) >= (is_strict ? 1 : 0);
    }
    const auto [a_least, a_most] = range(a_);
    const auto [b_least, b_most] = range(b_);
    if (is_strict ? a_most < b_least : a_most <= b_least) return true;
    if (is_strict ? a_least >= b_most : a_least > b_most) return false;
    return std::nullopt;
  }

  bool surely_differ() const {
    const KnownBits a = folder_.known(a_);
    const KnownBits b = folder_.known(b_);
    const Instruction* address = function_.definition(a_, Op::address);
    return ((a.ones & b.zeros) | (a.zeros & b.ones)) != 0 || distance(a_, b_).value_or(0) != 0 ||
           (right_is(0) && address && address->attributes.space == Space::generic);
  }

  /// Unsigned bounds. A signed comparison is an unsigned one with the sign bits flipped.
  std::pair<std::uint64_t, std::uint64_t> range(Value value) const {
    const KnownBits bits = folder_.known(value);
    const bool is_signed = op_ == Op::slt || op_ == Op::sle;
    const std::uint64_t flipped =
        is_signed ? std::uint64_t{1} << (bit_width(function_.type(value)) - 1) : 0;
    const std::uint64_t changes = flipped & (bits.zeros | bits.ones);
    return {bits.ones ^ changes, bits.largest() ^ changes};
  }

  Value select() {
    const Value no = expression_.operands[2];
    if (const auto condition = function_.constant(a_)) return condition->bits != 0 ? b_ : no;
    if (b_ == no) return no;
    if (const Value opposite = match(a_, Op::bit_xor, 1)) return folder_.select(opposite, no, b_);
    if (type_ != Type::boolean) return {};
    const auto otherwise = function_.constant(no);
    if (right_ && otherwise) return folder_.fold(Op::bit_xor, a_, no);
    // These two are how LLVM spells && and ||.
    if (otherwise && otherwise->bits == 0) return folder_.fold(Op::bit_and, a_, b_);
    return right_ && right_->bits != 0 ? folder_.fold(Op::bit_or, a_, no) : Value{};
  }

  /// One spelling for an index that is never negative, so that its addresses share a base.
  Value zero_extend() {
    if (const Value pointer = short_pointer(a_))
      return folder_.convert(Op::bitcast, type_, pointer);
    const bool either_will_do = folder_.known(a_).is_non_negative(Type::i32);
    return either_will_do ? folder_.convert(Op::sext, type_, a_) : Value{};
  }

  Value low_word() {
    const Value simpler = bits_under(low_bits(32), a_);
    for (const Op extension : {Op::zext, Op::sext}) {
      if (const Value word = operand_of(simpler, extension)) return word;
    }
    return simpler != a_ ? folder_.convert(op_, type_, simpler) : Value{};
  }

  Value bitcast() {
    if (function_.type(a_) == type_) return a_;
    if (const Value original = operand_of(a_, Op::bitcast))
      return folder_.convert(op_, type_, original);
    const Value word = operand_of(a_, Op::zext);
    const auto sum = match(word ? word : a_, Op::add);
    if (!sum || type_ != Type::ptr) return {};
    const Value pointer = word ? short_pointer(sum->value) : operand_of(sum->value, Op::bitcast);
    if (!pointer || function_.type(pointer) != Type::ptr) return {};
    return folder_.fold(Op::offset, pointer, build_.i64(sum->constant.as_signed()));
  }

  Value offset() {
    if (right_is(0)) return a_;
    const auto inner = match(a_, Op::offset);
    if (!right_ || !inner) return {};
    return folder_.fold(Op::offset, inner->value,
                        build_.constant(Type::i64, inner->constant.bits + right_->bits));
  }

  Value within() const {
    const Instruction* inner = function_.definition(a_, Op::within);
    const bool is_promised = inner && inner->immediate == expression_.immediate &&
                             inner->attributes.alignment >= expression_.attributes.alignment;
    return is_promised ? a_ : Value{};
  }

  Folder& folder_;
  Builder& build_;
  Function& function_;
  const Expression& expression_;
  Op op_;
  Type type_;
  Value a_;
  Value b_;
  std::optional<Constant> right_;
};

}  // namespace

Value apply_peepholes(Folder& folder, const Expression& expression) {
  return Peepholes(folder, expression).apply();
}

}  // namespace kiln::passes
