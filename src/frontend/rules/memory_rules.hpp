#pragma once

#include <llvm/IR/Function.h>

#include <vector>

#include "frontend/common/arguments.hpp"
#include "frontend/common/diagnostics.hpp"

namespace kiln::frontend {

struct Finding {
  llvm::Instruction* where;
  Violation violation;
};

/// The accesses in `functions` that may reach the host's memory: through a pointer in the
/// arguments or in a buffer, a global that is not constant, or a view that the launch cannot see.
/// The first function is the entry.
std::vector<Finding> check_memory(const std::vector<llvm::Function*>& functions,
                                  const Arguments& arguments);

/// Whether one of them may store to the entry's arguments, as to a `mutable` member.
bool may_write_arguments(const std::vector<llvm::Function*>& functions, const Arguments& arguments);

}  // namespace kiln::frontend
