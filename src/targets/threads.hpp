#pragma once

#include <cstdint>

#include "runtime/backend.hpp"

namespace kiln::backends {

/// Makes the entry what one thread of a GPU's grid runs, with its accesses merged up to
/// `widest_access` bytes. For a launch over an extent, that chooses the kernel's `group` and
/// `indices_per_thread`. Expects traps and prints to be lowered, since they record the index.
void lower_to_threads(runtime::KernelCode& kernel, std::uint32_t widest_access);

}  // namespace kiln::backends
