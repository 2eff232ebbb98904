#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// For a device with no atomics of 64 bits. Makes two of 32 from each whose AtomicForm is
/// divisible, and leaves the rest.
void split_wide_atomics(ir::Module& module);
KILN_PASS(split_wide_atomics);

}  // namespace kiln::passes
