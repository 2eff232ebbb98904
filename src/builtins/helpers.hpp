// Which builtins stand in for the operations that a device lacks.
#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "passes/lower/numbers/helper_calls.hpp"

namespace kiln::builtins {

using Helpers = std::span<const passes::Helper>;

/// The operations on i64 that are too long to spell out at each use.
Helpers wide_integer_helpers();

/// The operations on floats that every shader does in integers: conversions of i64, and those on
/// f64 that are in no list below.
Helpers soft_float_helpers();

/// All arithmetic on f64, for a shader that has no doubles.
Helpers soft_double_helpers();

/// An fma of f32, for a shader that has no true one.
Helpers soft_fma_helpers();

/// Division, square root and narrowing, for a shader that has a true fma of their operands' type.
Helpers fused_helpers();

/// An fma of f32, for a shader whose own is true but for subnormal numbers.
Helpers guarded_fma_helpers();

/// Division and square root of f32, for a device whose own are not correctly rounded.
Helpers exact_quotient_helpers();

/// An fma of f32 that is good enough for the builtins, and a third as long as the true one.
Helpers close_fma_helpers();

/// fma for a device that has all other arithmetic of IEEE 754.
Helpers true_fma_helpers();

std::vector<passes::Helper> joined(std::initializer_list<Helpers> lists);

/// The names of all builtins that some back end may link for the module's operations, and in place
/// of the builtins that it declares. Those may need others in turn. A name may be in no library.
std::vector<std::string> helpers_for(const ir::Module& module);

}  // namespace kiln::builtins
