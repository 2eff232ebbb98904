// Shader languages have 32-bit integers, and floats with few promises. These steps of their
// pipelines make the rest of the IR's arithmetic from that.
#pragma once

#include "runtime/backend.hpp"

namespace kiln::shader {

/// Links the builtins in the forms that suit a shader, and optimises. Afterwards no value has type
/// f64, and each float operation that is left may be printed as the shader's own: fadd, fsub, fmul,
/// mad, fneg, fabs, fmin, fmax, floor, ceil, trunc, rint, the comparisons, signed conversions to
/// and from i32, and the approximations. It may add `opaque_zero`, i64 values and variables. A
/// double in memory becomes an i64, and an atomic on a float becomes a loop of compare_exchange.
/// With `can_trust_fma`, sums and products become `fma`: see passes/workarounds/reassociation.hpp.
void link_and_lower_floats(runtime::KernelCode& kernel, bool can_trust_fma);

/// Expects each pointer to be the `address` of a variable or a `word` of one, each access to move a
/// 32-bit value, and no operation of the thread's place, or ballot, to give an i64. Afterwards no
/// value has type i64, and there is no umul_high or funnel_shl. It may add functions, but no
/// variable or access.
void lower_integers(ir::Module& module);

}  // namespace kiln::shader
