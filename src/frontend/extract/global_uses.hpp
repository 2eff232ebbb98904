// Finds out whether a global that Clang did not mark constant is one all the same.
#pragma once

#include <vector>

#include "frontend/extract/program.hpp"

namespace kiln::frontend {

struct GlobalUses {
  /// The code that gives it its first value at run time, entry block first. Empty if there is none.
  std::vector<const llvm::BasicBlock*> initialiser;

  /// The initialiser of a function's static reads that function's parameters or variables.
  bool initialiser_needs_locals = false;

  /// Nothing but the initialiser can change it.
  bool is_fixed = false;
};

GlobalUses analyse_uses(Program& program, llvm::GlobalVariable& global);

}  // namespace kiln::frontend
