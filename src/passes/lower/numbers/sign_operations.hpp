#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// For a device whose negation and absolute value are arithmetic, and so lose the sign and payload
/// of a NaN. Does fneg and fabs on the bits wherever something other than arithmetic sees them.
bool lower_sign_operations(ir::Module& module);
KILN_PASS(lower_sign_operations);

}  // namespace kiln::passes
