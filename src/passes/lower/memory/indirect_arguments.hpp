#pragma once

#include "ir/module.hpp"

namespace kiln::passes {

/// For arguments too large to pass directly. They become a buffer, and the new arguments are the
/// eight bytes of a pointer to it. Expects address spaces.
void pass_arguments_in_buffer(ir::Module& module);

}  // namespace kiln::passes
