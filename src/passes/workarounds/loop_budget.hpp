// Mesa's software drivers, llvmpipe and lavapipe, give the threads that they run side by side one
// budget of 65,535 iterations for all their loops. Once it is spent, each loop ends after one
// iteration, and nothing says so.
#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

inline constexpr const char* loops_were_cut =
    "its loops ran for more than the 65,535 iterations after which this driver cuts them short, so "
    "its "
    "results are wrong. Give each thread less to do, or use another device";

/// Ends a kernel whose loops are not seen to be short with one of its own, and a trap if that is
/// cut short too.
void trap_if_loops_were_cut(ir::Module& module);
KILN_PASS(trap_if_loops_were_cut, .precedes = {no_opaque_zero}, .undoes = {no_traps});

}  // namespace kiln::passes
