#pragma once

#include "ir/module.hpp"
#include "passes/vectorize/lane_divergence.hpp"
#include "passes/vectorize/target.hpp"

namespace kiln::passes {

/// Whether so many accesses would need a branch for each lane that compiling them would take far
/// longer than compiling the scalar code.
bool grows_too_much(const ir::Module& module, const LaneDivergence& divergence,
                    const VectorTarget& target);

/// Whether threads are likely to finish sooner in the lanes of vectors than one at a time.
bool vectors_pay(const ir::Module& module, const LaneDivergence& divergence,
                 const VectorTarget& target);

}  // namespace kiln::passes
