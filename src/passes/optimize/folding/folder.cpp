#include "passes/optimize/folding/folder.hpp"

#include <algorithm>

#include "ir/evaluate.hpp"
#include "passes/optimize/folding/peepholes.hpp"
#include "passes/optimize/folding/vector_peepholes.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// Whether its first two operands can change places.
bool is_commutative(Op op) {
  constexpr std::array ops{Op::add,    Op::mul,     Op::umul_high, Op::smul_wide, Op::umul_wide,
                           Op::smin,   Op::smax,    Op::umin,      Op::umax,      Op::bit_and,
                           Op::bit_or, Op::bit_xor, Op::fadd,      Op::fmul,      Op::fma,
                           Op::mad,    Op::eq,      Op::ne,        Op::feq,       Op::fne};
  return std::ranges::find(ops, op) != ops.end();
}

/// Equal for expressions that must give equal values.
Expression key_of(Expression expression) {
  auto& [a, b, c] = expression.operands;
  if (is_commutative(expression.op) && b < a) std::swap(a, b);
  if (expression.op == Op::load) expression.attributes.alignment = 0;
  return expression;
}

}  // namespace

std::uint64_t Expression::hash() const {
  constexpr std::uint64_t multiplier = 0x100'0000'01B3;
  std::uint64_t hash = static_cast<std::uint8_t>(op) | immediate << 8;
  for (const Value operand : operands) hash = hash * multiplier + operand.index;
  return hash;
}

Value Folder::fold(Expression expression) {
  auto& [a, b, c] = expression.operands;
  if (is_commutative(expression.op) && build.function().constant(a)) std::swap(a, b);
  if (is_vector(expression.type) || (a && is_vector(build.type(a)))) {
    if (const Value simpler = apply_vector_peepholes(*this, expression)) return simpler;
  } else {
    if (const Value constant = evaluate(expression)) return constant;
    if (const Value simpler = apply_peepholes(*this, expression)) return simpler;
  }

  Value& known = available_[key_of(expression)];
  if (!known) known = emit(expression);
  return known;
}

Value Folder::evaluate(const Expression& expression) {
  std::array<Constant, 3> constants{};
  std::size_t count = 0;
  for (const Value operand : expression.operands) {
    if (!operand) break;
    const std::optional<Constant> constant = build.function().constant(operand);
    if (!constant) return {};
    constants[count++] = *constant;
  }
  const auto result = ir::evaluate(expression.op, expression.type, {constants.data(), count});
  if (!result || (result->type == Type::ptr && result->bits != 0)) return {};
  return build.function().intern(*result);
}

Value Folder::emit(const Expression& expression) {
  const auto& [op, type, operands, immediate, attributes] = expression;
  Instruction draft{
      op, {operands.begin(), std::ranges::find(operands, Value{})}, immediate, attributes};
  std::array<KnownBits, 3> of_operands;
  std::ranges::transform(draft.operands, of_operands.begin(),
                         [&](Value value) { return known(value); });
  const KnownBits bits =
      known_result(module_, draft, type, {of_operands.data(), draft.operands.size()});
  if (bits.is_constant() && element_of(type) != Type::ptr) return build.constant(type, bits.ones);
  const Value result = build.append(std::move(draft), {type}).result();
  learn(result, bits);
  return result;
}

KnownBits Folder::known(Value value) const {
  if (const auto constant = build.function().constant(value)) {
    return KnownBits::exactly(constant->bits);
  }
  const KnownBits nothing = KnownBits::unknown(build.type(value));
  return value.index < known_.size() ? known_[value.index].value_or(nothing) : nothing;
}

void Folder::observe(const Instruction& instruction) {
  if (instruction.op != Op::load || instruction.attributes.width == 0) return;
  learn(instruction.result(), known_result(module_, instruction, Type::i32, {}));
}

void Folder::learn(Value value, KnownBits bits) {
  known_.resize(build.function().values.size());
  known_[value.index] = bits;
}

}  // namespace kiln::passes
