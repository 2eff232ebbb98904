#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Where loads of one or two bytes take several parts of one aligned word of a buffer, makes each
/// load that word, which `forward_loads` then shares. Returns whether it changed anything.
///
/// The word may reach up to three bytes past the buffer's end. No device faults on that, since its
/// memory comes in whole words.
bool widen_loads(ir::Module& module);
KILN_PASS(widen_loads);

}  // namespace kiln::passes
