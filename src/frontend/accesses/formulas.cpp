#include "frontend/accesses/formulas.hpp"

#include <algorithm>

#include "ir/evaluate.hpp"

namespace kiln::frontend {

using ir::Op;
using ir::Type;
using Number = Formulas::Number;

std::optional<ir::Constant> Formulas::constant_of(Number number) const {
  const Formula& formula = formulas_[number];
  if (formula.op != Op::bitcast || formula.operand_count != 0) return {};
  return ir::Constant{formula.type, formula.immediate};
}

Number Formulas::constant(ir::Constant value) {
  return add({.type = value.type, .immediate = value.bits}, Dependence::launch);
}

Number Formulas::argument(Type type, std::uint64_t offset, std::uint8_t bytes) {
  return add({.op = Op::load, .type = type, .width = bytes, .immediate = offset},
             Dependence::launch);
}

Number Formulas::place(Op op, Type type, unsigned axis) {
  const bool is_shared = op == Op::group_size || op == Op::group_count;
  return add({.op = op, .type = type, .immediate = axis},
             is_shared ? Dependence::launch : Dependence::thread);
}

Number Formulas::symbol(Type type) {
  return add({.op = Op::loop, .type = type, .immediate = formulas_.size()}, Dependence::symbol);
}

Number Formulas::op(Op op, Type type, const std::vector<Number>& operands) {
  if (const auto simpler = simplified(op, operands)) return *simpler;
  Formula formula{.op = op, .type = type};
  Dependence dependence = Dependence::launch;
  std::vector<ir::Constant> constants;
  for (const Number operand : operands) {
    formula.operands.at(formula.operand_count++) = operand;
    dependence = std::max(dependence, dependences_[operand]);
    if (const auto value = constant_of(operand)) constants.push_back(*value);
  }
  const auto folded =
      constants.size() == operands.size() ? ir::evaluate(op, type, constants) : std::nullopt;
  return folded ? constant(*folded) : add(formula, dependence);
}

Number Formulas::resized(Number a, Type type) {
  if (formulas_[a].type == type) return a;
  return op(type == Type::i64 ? Op::sext : Op::low_word, type, {a});
}

std::optional<std::array<Number, 3>> Formulas::operands_of(Number number, Op op) const {
  if (formulas_[number].op != op) return {};
  return formulas_[number].operands;
}

Number Formulas::add(const Formula& formula, Dependence dependence) {
  const auto [entry, is_new] = numbers_.try_emplace(formula, formulas_.size());
  if (is_new) {
    formulas_.push_back(formula);
    dependences_.push_back(dependence);
  }
  return entry->second;
}

std::optional<Number> Formulas::simplified(Op op, const std::vector<Number>& operands) {
  if (op == Op::select) {
    if (const auto choice = constant_of(operands[0])) return operands[choice->bits != 0 ? 1 : 2];
    if (operands[1] == operands[2]) return operands[1];
  }
  if (operands.size() != 2) return {};
  const bool is_logical = formulas_[operands[0]].type == Type::boolean;
  if (is_logical && op == Op::bit_xor && operands[1] == boolean(true)) {
    const auto inner = operands_of(operands[0], Op::bit_xor);
    if (inner && (*inner)[1] == operands[1]) return (*inner)[0];
  }
  for (const auto& [fixed, other] :
       {std::pair(operands[0], operands[1]), std::pair(operands[1], operands[0])}) {
    const auto value = constant_of(fixed);
    if (!value) continue;
    if (value->bits == 0 && (op == Op::add || op == Op::bit_or)) return other;
    if (is_logical && op == Op::bit_and) return value->bits != 0 ? other : fixed;
    if (is_logical && op == Op::bit_or) return fixed;
  }
  return {};
}

}  // namespace kiln::frontend
