#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Replaces each loop that has few iterations and little work by a copy of its region for each
/// iteration. Of nested loops that qualify it takes the inner. Simplify afterwards. Returns whether
/// it changed anything.
bool unroll_loops(ir::Module& module);
KILN_PASS(unroll_loops);

/// The same for the loops with the attribute `unroll`, however large.
bool unroll_on_request(ir::Module& module);
KILN_PASS(unroll_on_request);

/// The same for three times the work, where the next compiler will unroll nothing.
bool unroll_larger_loops(ir::Module& module);
KILN_PASS(unroll_larger_loops);

}  // namespace kiln::passes
