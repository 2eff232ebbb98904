#pragma once

#include "runtime/backend.hpp"

namespace kiln::backends {

/// Throws UnsupportedFeature if the kernel is too large for a driver that follows every call, as
/// those of shaders and OpenCL do. They would run out of time or memory before they said no.
void check_inlined_size(const runtime::KernelCode& kernel);

}  // namespace kiln::backends
