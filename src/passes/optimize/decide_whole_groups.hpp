#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Replaces each `group_is_whole` with 1 if all of a group's threads provably reach it, and else
/// with 0. The module has its `group_size`.
void decide_whole_groups(ir::Module& module);
KILN_PASS(decide_whole_groups);

}  // namespace kiln::passes
