#include "passes/analysis/linear_steps.hpp"

namespace kiln::passes {

using namespace ir;

const Instruction* LinearSteps::step_to(Value value) const {
  const Instruction* step = function_.definition(value);
  if (!step) return nullptr;
  const auto largest = [&](std::size_t operand) {
    return known_[step->operands[operand]].largest();
  };
  const bool is_exact =
      low_word_matters_ || function_.type(value) == Type::i64 || step->attributes.no_signed_wrap;
  const auto only_if = [&](bool holds) { return holds ? step : nullptr; };
  switch (step->op) {
    case Op::sext: return step;
    case Op::zext: return only_if(low_word_matters_ || largest(0) <= INT32_MAX);
    case Op::low_word: return only_if(low_word_matters_);
    case Op::add: return only_if(is_exact || largest(0) + largest(1) <= INT32_MAX);
    case Op::sub: return only_if(is_exact);
    case Op::mul:
    case Op::shl: return only_if(is_exact && factor(*step) != 0);
    case Op::bit_or:  // Without common bits it is an addition that carries nothing.
      return only_if((largest(0) & largest(1)) == 0);
    default: return nullptr;
  }
}

std::uint64_t LinearSteps::factor(const Instruction& step) const {
  const std::optional<Constant> constant = function_.constant(step.operands[1]);
  if (!constant) return 0;
  if (step.op == Op::mul) return static_cast<std::uint64_t>(constant->as_signed());
  return constant->bits < bit_width(function_.type(step.result()))
             ? std::uint64_t{1} << constant->bits
             : 0;
}

}  // namespace kiln::passes
