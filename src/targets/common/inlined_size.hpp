#pragma once

#include "targets/common/kernel.hpp"

namespace kiln::targets {

/// Throws UnsupportedFeature if the kernel is too large for a driver that follows every call, as
/// those of shaders and OpenCL do. They would run out of time or memory before they said no.
void check_inlined_size(const ir::Module& module, const Kernel& kernel);

}  // namespace kiln::targets
