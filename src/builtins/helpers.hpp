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

/// The operations on floats that a shader does in integers. If it `has_doubles`, those leave it the
/// sums, products, quotients and roots of f64.
std::vector<passes::Helper> emulation_helpers(bool has_true_fma, bool has_doubles);

/// Division and square root, for a shader that has a true fma of their type.
Helpers fused_quotient_helpers();

/// An fma of f32, for a shader whose own is true but for subnormal numbers.
Helpers guarded_fma_helpers();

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
