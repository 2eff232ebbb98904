#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Moves the constants in address arithmetic to one last `offset`, so that `in[i - 1]`, `in[i]` and
/// `in[i + 1]` are one base plus -4, 0 and 4. Simplify afterwards, to share the bases.
bool expose_offsets(ir::Module& module);
KILN_PASS(expose_offsets);

/// The same for addresses that wrap at 2^32, where an index may overflow too.
bool expose_wrapping_offsets(ir::Module& module);
KILN_PASS(expose_wrapping_offsets);

}  // namespace kiln::passes
