// Which builtins stand in for the operations that a device lacks.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "passes/lower/helper_calls.hpp"

namespace kiln::builtins {

using Helpers = std::span<const passes::Helper>;

/// The operations on i64 that are too long to spell out at each use.
Helpers wide_integer_helpers();

/// The names of all builtins that some back end may link for the module's operations, and in place
/// of the builtins that it declares. Those may need others in turn. A name may be in no library.
std::vector<std::string> helpers_for(const ir::Module& module);

}  // namespace kiln::builtins
