#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Turns a 64-bit product of extended 32-bit factors, as in most addresses, into smul_wide or
/// umul_wide. A factor may be a constant, and a shift counts as a product.
bool form_wide_multiplies(ir::Module& module);
KILN_PASS(form_wide_multiplies);

}  // namespace kiln::passes
