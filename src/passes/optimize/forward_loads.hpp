#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Replaces a load by the value that was last loaded from or stored to the same place, if nothing
/// that may overlap it has been written since, and drops a store of that same value. Marks loads
/// from buffers that the kernel never writes as `read_only`.
void forward_loads(ir::Module& module);
KILN_PASS(forward_loads);

}  // namespace kiln::passes
