// How much a kernel asks of a device.
#pragma once

#include <cstdint>

#include "ir/module.hpp"

namespace kiln::passes {

/// The most local memory that any chain of calls holds at once.
std::uint64_t local_bytes(const ir::Module& module);

/// How many instructions the entry would have if every call were inlined, or at most 2^62.
std::uint64_t inlined_size(const ir::Module& module);

}  // namespace kiln::passes
