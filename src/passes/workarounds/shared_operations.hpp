// An operation on emulated doubles is a hundred instructions, and `exp` two thousand. A shader
// compiler inlines every call, so a model with a thousand formulas would take it minutes. Such a
// run of operations becomes a table instead, and a loop that holds each kind of operation once:
//
//     for (row : table) {
//       registers[0] = row.constant;
//       a = registers[row.a], b = registers[row.b];
//       switch (row.kind) { case 0: result = a * b; ... case 5: result = exp(a); }
//       registers[row.result] = result;
//     }
//
// All threads take the same cases, and the loop costs little beside the operations themselves.
#pragma once

#include <cstdint>

#include "passes/pass.hpp"

namespace kiln::passes {

/// About how many instructions the module's arithmetic on f64 will become, once it is all inlined.
/// Its builtins are not linked yet.
std::uint64_t emulated_size(const ir::Module& module);

/// Whether a driver would take more than a second or two over the module's arithmetic on f64. With
/// native doubles, only quotients, roots and the builtins are long.
bool is_slow_to_compile(const ir::Module& module, bool doubles_are_native);

/// Has both sides of a branch run, if they only compute and load, and have such arithmetic. That
/// makes runs longer. No load does harm in a shader, wherever it leads.
bool flatten_long_branches(ir::Module& module);
KILN_PASS(flatten_long_branches, .precedes = {linked});

/// Makes a table of each run that would be several times as long as its loop. One in a loop of the
/// kernel's stays as it is, unless `iterations_are_free`.
bool tabulate_long_runs(ir::Module& module, bool iterations_are_free);
KILN_PASS(tabulate_long_runs, .precedes = {linked});

}  // namespace kiln::passes
