#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Turns a loop that ends "if (more) continue; break;" into one that ends "if (!more) break;" and
/// runs on. NVIDIA's GLSL compiler makes a loop of the first kind nearly twice as slow.
void end_loops_with_repeats(ir::Module& module);
KILN_PASS(end_loops_with_repeats);

}  // namespace kiln::passes
