#pragma once

#include "ir/module.hpp"

namespace kiln::passes {

/// Shader compilers take 127 levels of statements, and a construct can cost five.
inline constexpr int deepest_in_shader = 24;

/// Moves each construct that lies deeper than that in its function into a new function, unless
/// threads meet in it. Expects traps to be lowered.
void limit_nesting(ir::Module& module, int deepest = deepest_in_shader);

}  // namespace kiln::passes
