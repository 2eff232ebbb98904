// Shader languages have 32-bit integers, and floats with few promises. These steps of their
// pipelines make the rest of the IR's arithmetic from that.
#pragma once

#include "passes/runner.hpp"
#include "targets/common/kernel.hpp"

namespace kiln::shader {

/// Links the builtins in the forms that suit a shader, and optimises. Each float operation that is
/// left may be printed as the shader's own: fadd, fsub, fmul, mad, fneg, fabs, fmin, fmax, floor,
/// ceil, trunc, rint, the comparisons, signed conversions to and from i32, and the approximations.
/// A double becomes an i64, and an atomic on a float becomes a loop of compare_exchange. With
/// `can_trust_fma`, sums and products become `fma`: see passes/workarounds/reassociation.hpp.
void link_and_lower_floats(passes::Runner& runner, const targets::Kernel& kernel,
                           bool can_trust_fma);

/// Makes all arithmetic on i64, and umul_high and funnel_shl, out of that on i32. It may add
/// functions, but no variable or access. No access or operation of the thread's place has an i64 by
/// now.
void lower_integers(passes::Runner& runner);

}  // namespace kiln::shader
