// For a target that has jumps, and no switch.
#pragma once

#include "passes/runner.hpp"

namespace kiln::passes {

extern const Property no_switches;

/// Turns each switch into a binary search of its values that jumps to the region. Such a jump is an
/// exit from a block which ends where the region starts, so each region nests one block deeper.
void search_switches(ir::Module& module);
KILN_PASS(search_switches, .leaves = {no_switches});

/// Makes trees of the switches that would nest too deep that way.
void split_huge_switches(ir::Module& module);
KILN_PASS(split_huge_switches);

/// Both.
void lower_switches(Runner& runner);

}  // namespace kiln::passes
