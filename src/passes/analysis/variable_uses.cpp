#include "passes/analysis/variable_uses.hpp"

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
  for (const Function& function : module.functions) {
    function.walk([&](const Instruction& access) {
      if (!is_access(access.op)) return;
      VariableUse& use = uses[accessed_variable(function, access)];
      use.is_accessed = true;
      use.is_loaded |= access.op == Op::load;
      use.is_written |= changes_memory(access);
      use.is_atomic |=
          access.attributes.is_volatile || (access.op != Op::load && access.op != Op::store);
    });
  }
  return uses;
}

}  // namespace kiln::passes
