// Mesa's software drivers count the budget of loop_budget.hpp down in one variable. LLVM then sees
// each loop's count as starting from the last one's, and takes a time to compile that is
// exponential in the length of that chain: minutes for a sort of a few elements.
#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Breaks the chain, by putting some loops in another that runs once. A wrapper, as
/// analysis/jump_forms.hpp has them, counts as a loop: GLSL writes it as one. It adds
/// `opaque_zero`.
void break_loop_chains(ir::Module& module);
KILN_PASS(break_loop_chains, .undoes = {no_opaque_zero});

}  // namespace kiln::passes
