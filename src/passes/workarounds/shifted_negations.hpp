#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// ptxas 13.0 can make one instruction of `(-x >> count) + y`, which negates after it shifts, and
/// so rounds the other way. NVIDIA's OpenCL has the same fault. This subtracts from a zero that
/// neither can see.
bool respell_shifted_negations(ir::Module& module);
KILN_PASS(respell_shifted_negations);

}  // namespace kiln::passes
