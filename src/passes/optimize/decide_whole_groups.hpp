#pragma once

#include "ir/module.hpp"

namespace kiln::passes {

/// Replaces each `group_is_whole` with 1 if all of a group's threads provably reach it, and else
/// with 0. Expects the group's size to be known.
void decide_whole_groups(ir::Module& module);

}  // namespace kiln::passes
