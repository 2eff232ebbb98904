#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// For arguments too large to pass directly. They become a buffer, and the new arguments are the
/// eight bytes of a pointer to it.
void pass_arguments_in_buffer(ir::Module& module);
KILN_PASS(pass_arguments_in_buffer, .expects = {address_spaces});

}  // namespace kiln::passes
