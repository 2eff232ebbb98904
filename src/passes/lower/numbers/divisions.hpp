#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// No integer division is by zero, and no signed one by -1.
inline constexpr Property safe_divisions{"safe divisions"};

/// For a target that traps on a division whose result the IR leaves unspecified, or whose compiler
/// takes that for undefined. With `freezes`, it is also safe to divide by an unspecified value in
/// LLVM. The test looks at the divisor alone, so it can be hoisted out of a loop with that.
void guard_divisions(ir::Module& module, bool freezes);
KILN_PASS(guard_divisions, .leaves = {safe_divisions});

}  // namespace kiln::passes
