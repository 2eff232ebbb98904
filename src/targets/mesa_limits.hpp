// Keeps kernels within what Mesa's software drivers get right, whichever API they are behind.
#pragma once

#include "passes/workarounds/shallow_nesting.hpp"
#include "runtime/backend.hpp"

namespace kiln::backends {

/// For a driver that cuts loops. Expects traps to be lowered, and comes before coarsening.
void watch_for_cut_loops(runtime::KernelCode& kernel);

/// Limits the kernel's nesting. Throws UnsupportedFeature if what is left is more than its driver
/// would get right.
void keep_shallow(runtime::KernelCode& kernel, passes::NestingLimits limits);

}  // namespace kiln::backends
