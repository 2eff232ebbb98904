#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Makes each `assembly` loads, a `ptx` and stores, so that its items can live in registers.
bool lower_assembly(ir::Module& module);
KILN_PASS(lower_assembly);

}  // namespace kiln::passes
