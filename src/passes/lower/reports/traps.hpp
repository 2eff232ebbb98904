#pragma once

#include <cstdint>

#include "passes/pass.hpp"

namespace kiln::passes {

/// Makes each trap return to the entry, which fills the launch's FaultRecord and ends the thread. A
/// function that may trap gets three more results: the site plus one, or zero, and its operands.
/// The record holds the `launch_index`. A kernel without traps is left as it is.
void lower_traps(ir::Module& module, std::uint32_t header_offset);
KILN_PASS(lower_traps, .precedes = {no_launch_index, address_spaces}, .leaves = {no_traps});

}  // namespace kiln::passes
