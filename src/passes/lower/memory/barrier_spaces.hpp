#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Gives the space `shared` to each barrier that has no buffer to order, which makes it cheaper. It
/// has one if a buffer that the kernel writes may be accessed both since the barrier before and
/// after this one.
void narrow_barriers(ir::Module& module);
KILN_PASS(narrow_barriers, .expects = {resolved_pointers});

}  // namespace kiln::passes
