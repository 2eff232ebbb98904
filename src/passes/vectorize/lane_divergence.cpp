#include "passes/vectorize/lane_divergence.hpp"

#include <algorithm>
#include <utility>

#include "passes/analysis/memory_location.hpp"

namespace kiln::passes {

using namespace ir;

Derivation LaneRules::derive(const Instruction& instruction,
                             const Divergence<LaneRules>& facts) const {
  std::array<OperandFacts, 3> operands{};
  for (std::size_t index = 0; index < instruction.operands.size(); ++index) {
    const Value operand = instruction.operands[index];
    operands[index] = {facts[operand].progression, all_[function_].bits[operand]};
  }
  if (is_pure(instruction.op)) {
    return derive_progression(all_.module_.functions[function_], instruction,
                              {operands.data(), instruction.operands.size()}, all_.lanes_);
  }
  const bool is_shared = instruction.op == Op::ballot ||
                         (!is_serial(instruction) && operands[0].progression.is_uniform()) ||
                         (instruction.op == Op::read_lane && operands[1].progression.is_uniform());
  return is_shared ? Derivation{} : varying;
}

Divergence<LaneRules>& LaneRules::callee_of(const Instruction& call) const {
  return all_.functions_[call.callee().index];
}

bool LaneRules::sweep(FunctionId callee) const { return all_.sweep(callee); }

LaneDivergence::LaneDivergence(const Module& module, unsigned lanes)
    : module_(module), lanes_(lanes) {
  functions_.reserve(module.functions.size());
  for (const Function& function : module.functions) functions_.emplace_back(module, function);
  do {
    is_swept_.assign(functions_.size(), false);
  } while (sweep(module.entry));
}

bool LaneDivergence::sweep(FunctionId function) {
  if (is_swept_[function.index]) return false;
  is_swept_[function.index] = true;
  LaneRules rules(*this, function);
  return functions_[function.index].sweep(rules);
}

bool is_serial(const Instruction& instruction) {
  return is_access(instruction.op) && !is_plain_access(instruction);
}

}  // namespace kiln::passes
