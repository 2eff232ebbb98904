#pragma once

#include "ir/module.hpp"

namespace kiln::passes {

/// Rewrites the atomics that GPUs lack. Those on a thread's own memory or on the arguments become
/// plain accesses, and fmin and fmax become loops of compare_exchange. Expects address spaces.
void expand_atomics(ir::Module& module);

}  // namespace kiln::passes
