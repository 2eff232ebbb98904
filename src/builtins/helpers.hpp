// Which builtins stand in for the operations that a device lacks.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "passes/lower/numbers/helper_calls.hpp"

namespace kiln::builtins {

using Helpers = std::span<const passes::Helper>;

/// The operations on i64 that are too long to spell out at each use.
Helpers wide_integer_helpers();

/// All arithmetic on f64, and that on f32 which a shader lacks or does not round correctly.
Helpers shader_float_helpers();

/// Division and square root of f32, for a device whose own are not correctly rounded.
Helpers exact_quotient_helpers();

/// An fma of f32 that is good enough for the builtins, and a third as long as the true one.
Helpers close_fma_helpers();

/// fma for a device that has all other arithmetic of IEEE 754.
Helpers true_fma_helpers();

/// The names of all builtins that some back end may link for the module's operations, and in place
/// of the builtins that it declares. Those may need others in turn. A name may be in no library.
std::vector<std::string> helpers_for(const ir::Module& module);

}  // namespace kiln::builtins
