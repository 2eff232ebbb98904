#pragma once

#include <cstdint>

#include "ir/module.hpp"

namespace kiln::passes {

/// Makes each trap return to the entry, which fills the launch's FaultRecord and ends the thread. A
/// function that may trap gets three more results: the site plus one, or zero, and its operands.
/// Expects `launch_index` not to be lowered yet. A kernel without traps is left as it is.
void lower_traps(ir::Module& module, std::uint32_t header_offset);

}  // namespace kiln::passes
