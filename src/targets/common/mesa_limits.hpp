// Keeps kernels within what Mesa's software drivers get right, whichever API they are behind.
#pragma once

#include "passes/runner.hpp"
#include "passes/workarounds/shallow_nesting.hpp"
#include "targets/common/gpu.hpp"
#include "targets/common/kernel.hpp"
#include "targets/common/quirks.hpp"

namespace kiln::targets {

/// For a driver that cuts loops. It comes before `lower_to_threads`, and may rule out what would
/// add loops there.
void watch_for_cut_loops(passes::Runner& runner, Kernel& kernel, Gpu& gpu);

/// Limits the kernel's nesting. Throws UnsupportedFeature if what is left is more than its driver
/// would get right.
void keep_shallow(passes::Runner& runner, const Kernel& kernel, const Quirks& quirks,
                  passes::NestingLimits limits);

}  // namespace kiln::targets
