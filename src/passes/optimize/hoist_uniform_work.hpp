#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Moves the entry's UniformWork to its start, unless there is little. For an entry that loops
/// over many indices, which then does it once.
bool hoist_uniform_work(ir::Module& module);
KILN_PASS(hoist_uniform_work);

}  // namespace kiln::passes
