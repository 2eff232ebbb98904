#include "passes/analysis/nesting.hpp"

#include <algorithm>

namespace kiln::passes {

using namespace ir;

Nesting::Nesting(const Function& function, const Table<Function, int>& callees, bool has_jumps)
    : function_(function), callees_(callees), has_jumps_(has_jumps), facts_(function.instructions) {
  survey(function.body, 0);
}

int Nesting::depth(std::span<const InstructionId> instructions) const {
  int deepest = 0;
  int around = 0;
  for (const InstructionId id : instructions) {
    deepest = std::max(deepest, around + depth(id));
    around += deepening(id);
  }
  return deepest;
}

int Nesting::survey(const Region& region, int level) {
  int lowest = level;
  for (const InstructionId id : region) {
    const Instruction& instruction = function_.instructions[id];
    Facts& facts = facts_[id];
    facts.level = level;
    if (instruction.op == Op::call) facts.depth = callees_[instruction.callee()];
    if (instruction.op == Op::ret) lowest = -1;
    if (is_jump(instruction.op)) lowest = std::min(lowest, facts_[instruction.target()].level);
    const int levels =
        has_jumps_ ? 1 : std::max(static_cast<int>(instruction.regions.size()) - 1, 1);
    for (const Region& inner : instruction.regions) {
      const int reached = survey(inner, level + 1);
      if (reached < level && !has_jumps_) facts.deepening = 1;
      facts.depth = std::max(facts.depth, levels + depth(inner));
      lowest = std::min(lowest, reached);
    }
  }
  return lowest;
}

}  // namespace kiln::passes
