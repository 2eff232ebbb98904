// DoubleMode::float_pair works only if the device rounds floats to nearest and its compiler
// respects kiln's fences. No shader language promises either, so a kernel checks.
#pragma once

#include "runtime/kernels/kernel_registry.hpp"

namespace kiln::runtime {

/// A kernel for one index, which traps unless the mode gives the results that it should.
const RegisteredKernel& float_pair_check();

/// Its arguments, which keep its numbers from every compiler.
const void* float_pair_check_arguments();

}  // namespace kiln::runtime
