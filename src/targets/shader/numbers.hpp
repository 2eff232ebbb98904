// Shader languages have 32-bit integers, and floats with few promises. These steps of their
// pipelines, in this order, make the rest of the IR's arithmetic from that.
#pragma once

#include "passes/runner.hpp"
#include "targets/common/kernel.hpp"
#include "targets/shader/language.hpp"

namespace kiln::shader {

/// Links the builtins in the forms that suit the device, and optimises. An `fma` of f32 that is
/// left on a device with a true one is the device's own, and may flush subnormal numbers.
void link_and_optimize(passes::Runner& runner, const targets::Kernel& kernel,
                       const Language& language);

/// Replaces the float operations that the device must do in integers. They are long, so this comes
/// before any pass that weighs a kernel's work.
void emulate_floats(passes::Runner& runner, const Arithmetic& arithmetic);

/// Each float operation that is left may be printed as the shader's own: fadd, fsub, fmul, mad,
/// fneg, fabs, fmin, fmax, floor, ceil, trunc, rint, the comparisons, signed conversions to and
/// from i32, the approximations, and those on halves. With a true fma, sums and products become
/// that: see passes/workarounds/reassociation.hpp. A double has only fma, fneg and fabs, or else
/// becomes an i64. An atomic on a float becomes a loop. Expects `resolved_pointers`.
void lower_floats(passes::Runner& runner, const Arithmetic& arithmetic);

/// Makes all arithmetic on i64, and funnel_shl, out of that on i32. It may add functions, but no
/// variable or access. No access or operation of the thread's place has an i64 by now.
void lower_integers(passes::Runner& runner, const Arithmetic& arithmetic);

}  // namespace kiln::shader
