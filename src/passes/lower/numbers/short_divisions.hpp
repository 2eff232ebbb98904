#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Has each division of i64 by a variable test whether both operands fit 32 bits, as sizes and
/// indices mostly do, and then divide those. That is several times as fast on a GPU.
bool try_short_divisions(ir::Module& module);
KILN_PASS(try_short_divisions);

}  // namespace kiln::passes
