#pragma once

#include <set>

#include "ir/module.hpp"

namespace kiln::passes {

/// The variables of `space` whose address the function itself takes.
inline std::set<ir::VariableId> named_variables(const ir::Module& module,
                                                const ir::Function& function, ir::Space space) {
  std::set<ir::VariableId> named;
  function.walk([&](const ir::Instruction& instruction) {
    if (instruction.op != ir::Op::address) return;
    if (module.variables[instruction.variable()].space == space) {
      named.insert(instruction.variable());
    }
  });
  return named;
}

}  // namespace kiln::passes
