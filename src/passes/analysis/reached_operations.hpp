#pragma once

#include "ir/module.hpp"

namespace kiln::passes {

/// For each function, whether it or anything that it calls has an `op`.
inline Table<ir::Function, bool> functions_reaching(const ir::Module& module, ir::Op op) {
  Table<ir::Function, bool> reaches(module.functions);
  for (const ir::FunctionId id : module.callees_first()) {
    module.functions[id].walk([&](const ir::Instruction& instruction) {
      reaches[id] |=
          instruction.op == op || (instruction.op == ir::Op::call && reaches[instruction.callee()]);
    });
  }
  return reaches;
}

}  // namespace kiln::passes
