// Shader compilers treat floats as real numbers: to them (a + b) - a is b. A fence passes a value's
// bits through `opaque_zero`, after which they must take it as it is.
#pragma once

#include "ir/builder.hpp"
#include "ir/module.hpp"

namespace kiln::passes {

/// Emits a fence for an f32.
ir::Value fenced(ir::Builder& build, ir::Value value);

/// Fences the result of each f32 sum and product, for code that counts on every rounding.
void fence_all_roundings(ir::Function& function);

/// Fences only where algebra would gain something and so change the result: where terms cancel, as
/// in compensated sums; where constants could be gathered; and constants that are not real numbers
/// or whose sign algebra ignores. Plain chains of sums and products stay as they are.
void fence_tempting_algebra(ir::Module& module);

}  // namespace kiln::passes
