#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Moves the arithmetic that leads to the accesses on a short side of an `if_else` out in front of
/// it. There the simplifier can share it among branches, such as those that guard each tap of a
/// filter. A GPU runs so short a side under a predicate, so it pays for those instructions either
/// way. Returns whether it changed anything.
bool speculate_addresses(ir::Module& module);
KILN_PASS(speculate_addresses);

}  // namespace kiln::passes
