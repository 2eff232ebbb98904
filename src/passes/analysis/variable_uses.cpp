#include "passes/analysis/variable_uses.hpp"

#include <algorithm>

#include "support/internal_error.hpp"

namespace kiln::passes {

using namespace ir;

VariableId accessed_variable(const Function& function, const Instruction& access) {
  const Instruction* step = &access;
  while (step->op != Op::address) {
    step = function.definition(step->operands[0]);
    if (step == nullptr) throw InternalError("an access does not name its variable");
  }
  return step->variable();
}

Table<Variable, VariableUse> find_variable_uses(const Module& module) {
  Table<Variable, VariableUse> uses(module.variables);
  Table<Variable, bool> is_volatile(module.variables);
  for (const Function& function : module.functions) {
    function.walk([&](const Instruction& access) {
      if (!is_access(access.op)) return;
      const VariableId variable = accessed_variable(function, access);
      VariableUse& use = uses[variable];
      use.is_accessed = true;
      use.most_bytes = std::max(use.most_bytes, function.accessed_bytes(access));
      use.is_loaded |= access.op == Op::load;
      use.is_written |= changes_memory(access);
      is_volatile[variable] |= access.attributes.is_volatile;
      // What nothing writes must stay plain, or WGSL would not see its loads as uniform.
      use.is_atomic |= (access.op != Op::load && access.op != Op::store) ||
                       (is_volatile[variable] && use.is_written);
    });
  }
  return uses;
}

}  // namespace kiln::passes
