#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Moves address arithmetic that is needed only much later to where it is needed, if it has no more
/// than one operand that takes a register. A kernel that passes twenty `out[i + k * n]` to a long
/// function then holds `i` meanwhile, and not twenty pointers.
bool sink_addresses(ir::Module& module);
KILN_PASS(sink_addresses, .expects = {address_spaces});

}  // namespace kiln::passes
