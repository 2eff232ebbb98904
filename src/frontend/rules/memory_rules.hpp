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

/// Whether a kernel may get a function or a class from the host, or give one to the host, by
/// way of the arguments or a buffer.
bool meets_host_code(llvm::Function& entry, const Arguments& arguments);

/// Whether one of the functions may store to the entry's arguments, as to a `mutable` member.
bool may_write_arguments(const std::vector<llvm::Function*>& functions, const Arguments& arguments);

}  // namespace kiln::frontend
