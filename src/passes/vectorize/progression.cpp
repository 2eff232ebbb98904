#include "passes/vectorize/progression.hpp"

#include <algorithm>
#include <optional>

#include "support/bits.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// A longer stride is no better than none, and this keeps spans well within an i32.
constexpr std::int64_t longest_stride = 1 << 20;

/// The rules for an operation of which some operand has a stride, and none is varying.
class StrideRules {
 public:
  StrideRules(const Function& function, const Instruction& instruction,
              std::span<const OperandFacts> operands, unsigned lanes)
      : instruction_(instruction),
        type_(function.type(instruction.result())),
        operands_(operands),
        lanes_(lanes),
        is_reversed_(operands.front().progression.stride == 0),
        moving_(is_reversed_ ? operands.back() : operands.front()),
        other_(is_reversed_ ? operands.front() : operands.back()),
        stride_(moving_.progression.stride),
        span_bits_(
            low_bits(std::bit_width(static_cast<std::uint64_t>(moving_.progression.span(lanes))))) {
    if (const auto constant =
            function.constant(instruction.operands[is_reversed_ ? 0 : operands.size() - 1])) {
      constant_ = constant->as_signed();
    }
  }

  Derivation apply() const {
    switch (instruction_.op) {
      case Op::add:
      case Op::offset: return sum(1, has_promise());
      case Op::sub: return sum(-1, has_promise());
      case Op::mul: return product(constant_);
      case Op::shl:
        return product(is_shift_below(24) ? std::optional(std::int64_t{1} << *constant_)
                                          : std::nullopt);
      case Op::lshr:
      case Op::ashr: return is_shift_below(32) ? shift_right() : varying();
      case Op::bit_and:
      case Op::bit_or:
      case Op::bit_xor: return logic();
      case Op::slt:
      case Op::sle:
      case Op::ult:
      case Op::ule: return comparison();
      case Op::sext:
      case Op::zext: return extension();
      case Op::bitcast: return is_float(type_) ? varying() : unchanged();
      case Op::low_word:
      case Op::within:
      case Op::to_space: return unchanged();
      case Op::select: return choice();
      case Op::smin:
      case Op::smax:
      case Op::umin:
      case Op::umax: return assuming(stride_);
      case Op::sdiv:
      case Op::udiv: return is_reversed_ ? varying() : assuming(0);
      case Op::srem:
      case Op::urem: return is_reversed_ ? varying() : assuming(stride_);
      default: return varying();
    }
  }

 private:
  static Derivation varying() { return {Progression::varying()}; }

  Derivation strided(std::int64_t stride, unsigned zeros = 0, bool extends = false) const {
    if (stride < -longest_stride || stride > longest_stride) return varying();
    if (stride == 0) return {{}, instruction_.op};
    Progression progression{.zeros = static_cast<std::uint8_t>(std::min(zeros, 64U)),
                            .stride = static_cast<std::int32_t>(stride)};
    progression.extends = type_ == Type::i32 && (extends || progression.is_aligned(lanes_));
    return {progression, instruction_.op};
  }

  Derivation unchanged() const { return strided(stride_, moving_.progression.zeros); }

  /// For what has that stride unless the lanes straddle a boundary.
  Derivation assuming(std::int64_t stride) const {
    const bool has_one_stride = operands_.size() == 1 || other_.progression.stride == 0;
    if (stride_ < 0 || !has_one_stride) return varying();
    Derivation result = strided(stride);
    result.progression.kind = Progression::Kind::likely;
    result.adds_condition = true;
    return result;
  }

  static unsigned zeros_of(const OperandFacts& operand) {
    return operand.progression.stride == 0 ? operand.bits.trailing_zeros()
                                           : operand.progression.zeros;
  }

  bool all_extend() const {
    return std::ranges::all_of(operands_, [](const OperandFacts& operand) {
      return operand.progression.stride == 0 || operand.progression.extends;
    });
  }

  bool has_promise() const { return instruction_.attributes.no_signed_wrap; }
  bool is_aligned() const {
    return moving_.progression.is_aligned(lanes_) && other_.progression.stride == 0;
  }
  bool spans_only(std::uint64_t bits) const { return is_aligned() && (span_bits_ & ~bits) == 0; }

  bool is_shift_below(std::int64_t limit) const {
    return !is_reversed_ && constant_ && *constant_ >= 0 && *constant_ < limit;
  }

  Derivation sum(std::int64_t sign, bool never_overflows) const {
    const OperandFacts& a = operands_[0];
    const OperandFacts& b = operands_[1];
    return strided(a.progression.stride + sign * b.progression.stride,
                   std::min(zeros_of(a), zeros_of(b)), never_overflows && all_extend());
  }

  Derivation product(std::optional<std::int64_t> factor) const {
    if (!factor || *factor < -longest_stride || *factor > longest_stride) return varying();
    return strided(
        stride_ * *factor,
        moving_.progression.zeros + std::countr_zero(static_cast<std::uint64_t>(*factor)),
        has_promise() && all_extend());
  }

  Derivation shift_right() const {
    const auto count = static_cast<unsigned>(*constant_);
    if (spans_only(low_bits(count))) return strided(0);
    if (is_aligned() && (stride_ & low_bits(count)) == 0) {
      return strided(stride_ >> count, moving_.progression.zeros - count);
    }
    return span_bits_ < low_bits(count) ? assuming(0) : varying();
  }

  Derivation logic() const {
    const Op op = instruction_.op;
    if (op == Op::bit_and) {
      if (spans_only(other_.bits.zeros)) return strided(0);
      if (spans_only(other_.bits.ones)) return unchanged();
      const std::uint64_t cleared = other_.bits.zeros & low_bits(bit_width(type_) - 1);
      if (constant_ && std::has_single_bit(cleared + 1) && span_bits_ < cleared) return assuming(0);
      const bool is_remainder = constant_ && std::has_single_bit(other_.bits.ones + 1);
      return is_remainder && span_bits_ < other_.bits.ones ? assuming(stride_) : varying();
    }
    if (spans_only(other_.bits.zeros)) {
      return strided(stride_, std::min(zeros_of(moving_), zeros_of(other_)));
    }
    if ((moving_.bits.largest() & other_.bits.largest()) != 0) return varying();
    return {sum(1, true).progression, Op::add};  // Without common bits, nothing carries.
  }

  /// All lanes are on one side of a bound that is as aligned as they are.
  Derivation comparison() const {
    const bool is_strict = instruction_.op == Op::slt || instruction_.op == Op::ult;
    return spans_only(is_strict != is_reversed_ ? other_.bits.zeros : other_.bits.ones) ? strided(0)
                                                                                        : varying();
  }

  Derivation extension() const {
    if (moving_.progression.is_aligned(lanes_)) return unchanged();
    const bool is_signed = instruction_.op == Op::sext || moving_.bits.is_non_negative(Type::i32);
    return is_signed && moving_.progression.extends ? Derivation{unchanged().progression, Op::sext}
                                                    : assuming(stride_);
  }

  Derivation choice() const {
    const Progression progression = either(operands_[1].progression, operands_[2].progression);
    return {progression, Op::select};
  }

  const Instruction& instruction_;
  Type type_;
  std::span<const OperandFacts> operands_;
  unsigned lanes_;
  bool is_reversed_;            ///< The first operand has no stride.
  const OperandFacts& moving_;  ///< An operand that has one.
  const OperandFacts& other_;
  std::int64_t stride_;
  std::uint64_t span_bits_;  ///< A mask of those in which aligned lanes can differ.
  std::optional<std::int64_t> constant_;
};

}  // namespace

Progression either(Progression a, Progression b) {
  if (a.kind != Progression::Kind::strided || b.kind != a.kind || a.stride != b.stride) {
    return Progression::varying();
  }
  return {a.kind, a.extends && b.extends, std::min(a.zeros, b.zeros), a.stride};
}

Derivation derive_progression(const Function& function, const Instruction& instruction,
                              std::span<const OperandFacts> operands, unsigned lanes) {
  if (instruction.op == Op::lane) return {{.extends = true, .zeros = 64, .stride = 1}, Op::lane};
  Progression::Kind kind = Progression::Kind::strided;
  bool has_stride = false;
  for (const OperandFacts& operand : operands) {
    kind = std::max(kind, operand.progression.kind);
    has_stride |= operand.progression.stride != 0;
  }
  if (kind == Progression::Kind::varying) return {Progression::varying()};
  Derivation result{{}, instruction.op};
  if (has_stride) result = StrideRules(function, instruction, operands, lanes).apply();
  result.progression.kind = std::max(result.progression.kind, kind);
  return result;
}

}  // namespace kiln::passes
