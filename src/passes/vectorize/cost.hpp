#pragma once

#include "ir/module.hpp"
#include "passes/vectorize/divergence.hpp"
#include "passes/vectorize/target.hpp"

namespace kiln::passes {

/// Whether a warp is likely to finish sooner in the lanes of vectors than one thread at a time.
bool vectors_pay(const ir::Module& module, const Divergence& divergence,
                 const VectorTarget& target);

}  // namespace kiln::passes
