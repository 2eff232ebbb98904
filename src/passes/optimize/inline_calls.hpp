#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Replaces calls with the body of the callee where that is called once, or is small enough for the
/// module to stay within a few times its size. `noinline` is honoured, except on a small function
/// that takes a pointer, which inlining ties to one variable. Returns whether it changed anything.
bool inline_calls(ir::Module& module);
KILN_PASS(inline_calls);

}  // namespace kiln::passes
