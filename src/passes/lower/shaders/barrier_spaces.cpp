#include "passes/lower/shaders/barrier_spaces.hpp"

#include "passes/analysis/access_order.hpp"
#include "passes/analysis/variable_uses.hpp"

namespace kiln::passes {

using namespace ir;

void narrow_barriers(Module& module) {
  Function& entry = module.functions[module.entry];
  if (!entry.contains(Op::barrier)) return;
  const Table<Variable, VariableUse> uses = find_variable_uses(module);
  const AccessOrder order(module);
  const std::vector<VariableId> variables = module.variables.handles();
  entry.walk([&](const Instruction& barrier) {
    if (barrier.op != Op::barrier) return;
    for (const VariableId id : variables) {
      const bool matters = module.variables[id].space == Space::buffer && uses[id].is_written;
      if (matters && order.may_be_accessed_around(id, barrier.id)) return;
    }
    entry.instructions[barrier.id].attributes.space = Space::shared;
  });
}

}  // namespace kiln::passes
