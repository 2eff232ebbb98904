#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Turns the divisions and square roots of f32 into the approximations of a special function unit.
bool approximate_floats(ir::Module& module);
KILN_PASS(approximate_floats);

}  // namespace kiln::passes
