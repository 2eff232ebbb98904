#pragma once

#include "ir/module.hpp"

namespace kiln::passes {

/// For a device with no atomics of 64 bits. Makes two of 32 from each that analysis/
/// divisible_atomics.hpp finds, and leaves the rest.
void split_wide_atomics(ir::Module& module);

}  // namespace kiln::passes
