#pragma once

#include "ir/module.hpp"

namespace kiln::passes {

/// Turns the divisions and square roots of f32 into the approximations of a special function unit.
void approximate_floats(ir::Module& module);

}  // namespace kiln::passes
