// Shader compilers treat floats as real numbers: to them (a + b) - a is b, and a * b + a * c is
// a * (b + c). A fence passes a value's bits through `opaque_zero`, after which they must take it
// as it is.
#pragma once

#include "ir/builder.hpp"
#include "ir/module.hpp"

namespace kiln::passes {

/// Emits a fence for an f32.
ir::Value opaque(ir::Builder& build, ir::Value value);

/// Fences each operand of an operation on f32 that a compiler could know anything about. That costs
/// an instruction for each, and holds in any compiler.
void prevent_reassociation(ir::Function& function);

/// Does each sum and product of f32 as an `fma`, with a 1 or a -0 that no compiler can know. Those
/// round alike, and are as fast on a GPU. Only zeros and conversions get a fence. It holds in a
/// compiler that takes an `fma` as it stands.
void round_with_fma(ir::Function& function);

}  // namespace kiln::passes
