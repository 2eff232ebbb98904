#include "passes/lower/numbers/half_arithmetic.hpp"

#include <array>
#include <bit>
#include <map>
#include <optional>
#include <utility>

#include "kiln/detail/narrow_floats.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

constexpr std::uint32_t half_bits = 16;
constexpr std::uint32_t half_mask = 0xFFFF;

/// A half, as the low bits of a value of the source, or else as a constant.
struct Half {
  Value word;
  std::uint32_t constant = 0;

  auto operator<=>(const Half&) const = default;
};

struct HalfOperation {
  Op op;
  std::array<Half, 2> operands;
};

class HalfRewriter final : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Instruction& instruction) override {
    const Value result = formed(instruction);
    result ? bind(instruction.result(), result) : void(copy(instruction));
  }

  Value formed(const Instruction& instruction) {
    if (instruction.op == Op::bit_or) {
      const Values& in = instruction.operands;
      const Value pair = paired(in[0], in[1]);
      return pair ? pair : paired(in[1], in[0]);
    }
    if (instruction.op != Op::float_to_half) return {};
    const std::optional<HalfOperation> operation = operation_of({instruction.result()});
    if (!operation) return {};
    const auto [a, b] = operation->operands;
    return masked(build.op(operation->op, {word_of(a), word_of(b)}));
  }

  /// What stands for `low | shifted`, if those are the results of like operations.
  Value paired(Value low, Value shifted) {
    constexpr int deepest = 200;
    const Value high = operand_before(shifted, Op::shl, half_bits);
    if (!high || !are_alike(half_in(low), half_in(high))) return {};
    pairs_.clear();
    return pair_of(half_in(low), half_in(high), deepest);
  }

  Value pair_of(Half low, Half high, int depth) {
    Value& pair = pairs_[{low, high}];
    if (pair) return pair;
    if (low.word && operand_before(high.word, Op::lshr, half_bits) == low.word) {
      return pair = map(low.word);
    }
    if (depth == 0 || !are_alike(low, high)) {
      const Value above = build.op(Op::shl, {word_of(high), build.i32(half_bits)});
      return pair = build.op(Op::bit_or, {masked(word_of(low)), above});
    }
    const HalfOperation first = operation_of(low).value();
    const HalfOperation second = operation_of(high).value();
    const Value a = pair_of(first.operands[0], second.operands[0], depth - 1);
    const Value b = pair_of(first.operands[1], second.operands[1], depth - 1);
    return pair = build.op(first.op, {a, b});
  }

  bool are_alike(Half a, Half b) const {
    const std::optional<HalfOperation> first = operation_of(a);
    const std::optional<HalfOperation> second = operation_of(b);
    return first && second && first->op == second->op;
  }

  std::optional<HalfOperation> operation_of(Half half) const {
    const Instruction* rounding =
        half.word ? source.definition(half.word, Op::float_to_half) : nullptr;
    const Instruction* step = rounding ? source.definition(rounding->operands[0]) : nullptr;
    if (!step || step->op < Op::fadd || step->op > Op::fmul) return {};
    const std::optional<Half> a = as_half(step->operands[0]);
    const std::optional<Half> b = as_half(step->operands[1]);
    if (!a || !b) return {};
    const Op op = step->op == Op::fadd   ? Op::add_halves
                  : step->op == Op::fsub ? Op::sub_halves
                                         : Op::mul_halves;
    return HalfOperation{op, {*a, *b}};
  }

  std::optional<Half> as_half(Value number) const {
    if (const auto constant = source.constant(number)) {
      const auto exact = std::bit_cast<float>(static_cast<std::uint32_t>(constant->bits));
      const std::uint32_t bits = detail::float_to_half(exact);
      return detail::half_to_float(bits) == exact ? std::optional(Half{{}, bits}) : std::nullopt;
    }
    const Instruction* conversion = source.definition(number, Op::half_to_float);
    return conversion ? std::optional(half_in(conversion->operands[0])) : std::nullopt;
  }

  Half half_in(Value word) const {
    const Value unmasked = operand_before(word, Op::bit_and, half_mask);
    return {unmasked ? unmasked : word};
  }

  /// The x of `x op constant`, or none.
  Value operand_before(Value value, Op op, std::uint32_t constant) const {
    const Instruction* step = value ? source.definition(value, op) : nullptr;
    const bool matches =
        step && source.constant(step->operands[1]) == Constant{Type::i32, constant};
    return matches ? step->operands[0] : Value{};
  }

  Value word_of(Half half) { return half.word ? map(half.word) : build.i32(half.constant); }
  Value masked(Value word) { return build.op(Op::bit_and, {word, build.i32(half_mask)}); }

  std::map<std::pair<Half, Half>, Value> pairs_;  ///< For one packed word.
};

}  // namespace

bool form_half_arithmetic(Module& module) {
  return rewrite_functions_with<HalfRewriter>(module, is_one_of<Op::float_to_half>);
}

}  // namespace kiln::passes
