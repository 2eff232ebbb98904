#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Rewrites each 64-bit integer as two 32-bit halves, and spells out funnel_shl, and the umul_high
/// of i32 unless the device `has_high_product`. The halves are separate values everywhere, so
/// removing dead code afterwards narrows all arithmetic whose high half goes unused. An access, a
/// conversion to or from a float, a division that may need 64 bits and the entry's signature keep
/// their i64.
void lower_wide_integers(ir::Module& module, bool has_high_product);
KILN_PASS(lower_wide_integers);

/// Rewrites an i64 division or remainder whose operands are known to be small as one of i32.
bool narrow_divisions(ir::Module& module);
KILN_PASS(narrow_divisions);

}  // namespace kiln::passes
