// A compiler that folds an operation on constants need not round as the device does. NVIDIA's gives
// `exp2_approx` its exact result, and LLVM rounds a `mad`'s constant product. So a kernel's results
// could change when one of its integers becomes a constant, and a loop is unrolled.
#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Makes the results of floats independent of what is folded from now on, on a device whose other
/// operations follow IEEE 754. Each `mad` becomes the operations that it stands for there. Each
/// approximation whose operand could become a constant gets an optimisation barrier.
bool pin_floats(ir::Module& module, bool fuses);
KILN_PASS(pin_floats);

}  // namespace kiln::passes
