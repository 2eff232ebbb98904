#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Removes each choice that the IR leaves a device about floats:
///
/// - a mad rounds twice;
/// - an approximate reciprocal or reciprocal root is the exact one;
/// - fmin and fmax take -0 to be less than +0;
/// - a NaN that an operation gives is the positive, quiet one with no payload.
///
/// The builtins must be those forms that have no other approximations in them.
void make_floats_reproducible(ir::Module& module);
KILN_PASS(make_floats_reproducible, .expects = {linked});

}  // namespace kiln::passes
