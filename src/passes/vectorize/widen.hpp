#pragma once

#include "ir/module.hpp"
#include "passes/vectorize/divergence.hpp"

namespace kiln::passes {

/// Makes one run of the entry do what a warp of that many threads would, in step. Other functions
/// get a mask as their last parameter. Of the thread's place and of cooperation, it expects only
/// `lane`, `shuffle`, `ballot` and `fence`, and leaves only the last.
void widen_to_lanes(ir::Module& module, const Divergence& divergence, unsigned lanes);

}  // namespace kiln::passes
