#include "passes/optimize/folding/vector_peepholes.hpp"

#include "support/bits.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// What every lane of the vector holds, or none.
Value common_lane(Builder& build, Value vector) {
  if (const auto constant = build.function().constant(vector)) {
    return build.constant(element_of(constant->type), constant->bits);
  }
  const Instruction* broadcast = build.function().definition(vector, Op::broadcast);
  return broadcast ? broadcast->operands[0] : Value{};
}

Value fold_logic(Builder& build, const Expression& expression) {
  const auto [a, b, unused] = expression.operands;
  const Value zero = build.constant(expression.type, 0);
  const Value ones = build.constant(expression.type, ~std::uint64_t{0});
  if (expression.op == Op::bit_and) return b == zero ? b : b == ones || b == a ? a : Value{};
  if (b == zero) return a;
  if (expression.op == Op::bit_or) return b == ones ? b : b == a ? a : Value{};
  const Instruction* inner = build.function().definition(a, Op::bit_xor);
  return inner && inner->operands[1] == b ? inner->operands[0] : Value{};
}

}  // namespace

Value apply_vector_peepholes(Folder& folder, const Expression& expression) {
  Builder& build = folder.build;
  const auto [a, b, c] = expression.operands;
  const std::optional<Constant> first = a ? build.function().constant(a) : std::nullopt;
  switch (expression.op) {
    case Op::broadcast: return first ? build.constant(expression.type, first->bits) : Value{};
    case Op::extract:
      return build.function().definition(a, Op::lane_numbers) ? b : common_lane(build, a);
    case Op::mask_bits:
      if (!first) return {};
      return build.constant(Type::i32, first->bits * low_bits(lanes_of(first->type)));
    case Op::select:
      if (first) return first->bits != 0 ? b : c;
      return b == c ? b : Value{};
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: return fold_logic(build, expression);
    case Op::add: return b == build.constant(expression.type, 0) ? a : Value{};
    default: return {};
  }
}

}  // namespace kiln::passes
