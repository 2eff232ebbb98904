#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Gives each access whose pointer has a single space that space, and an address computed within
/// it. Loads of constants, and of buffers that the kernel never writes, become read_only. The
/// generic addresses stay, for `clean_up` to remove where nothing else needs them.
void assign_address_spaces(ir::Module& module);
KILN_PASS(assign_address_spaces, .leaves = {address_spaces});

}  // namespace kiln::passes
