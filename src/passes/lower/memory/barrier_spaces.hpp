#pragma once

#include "ir/module.hpp"

namespace kiln::passes {

/// Gives the space `shared` to each barrier that has no buffer to order, which makes it cheaper. It
/// has one if a buffer that the kernel writes may be accessed both since the barrier before and
/// after this one. Expects resolved pointers.
void narrow_barriers(ir::Module& module);

}  // namespace kiln::passes
