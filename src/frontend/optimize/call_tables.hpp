#pragma once

#include <llvm/IR/Module.h>

namespace kiln::frontend {

/// Turns each call through a constant table of functions into a switch over direct calls, and
/// returns whether there was any. libc++ visits a std::variant through such a table.
bool resolve_call_tables(llvm::Module& module);

}  // namespace kiln::frontend
