// Shader compilers treat floats as real numbers: to them (a + b) - a is b, and a * b + a * c is
// a * (b + c). A value is hidden from them by passing its bits through `opaque_zero`. That is an
// optimisation barrier, after which they must take the value as it is.
#pragma once

#include "ir/builder.hpp"
#include "passes/pass.hpp"

namespace kiln::passes {

/// Emits such a barrier for a float.
ir::Value opaque(ir::Builder& build, ir::Value value);

/// Hides each operand of an operation on f32 that a compiler could know anything about. That costs
/// an instruction for each, and holds in any compiler.
bool prevent_reassociation(ir::Module& module);
KILN_PASS(prevent_reassociation, .precedes = {no_opaque_zero});

/// Does each sum and product as an `fma`, with a 1 or a -0 that no compiler can know. Those round
/// alike, and are as fast on a GPU. It holds in a compiler that takes an `fma` as it stands. Only
/// zeros, conversions and the operands of quotients and roots are hidden, and a factor where both
/// could be constant: NVIDIA's compiler would round that product.
bool round_with_fma(ir::Module& module);
KILN_PASS(round_with_fma, .precedes = {no_opaque_zero});

}  // namespace kiln::passes
