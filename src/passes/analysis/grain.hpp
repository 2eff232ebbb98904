#pragma once

#include <cstdint>

#include "ir/module.hpp"

namespace kiln::passes {

/// The fewest indices or groups that are worth handing to another of the host's threads: a power of
/// two. A kernel with a loop may take any time over one. The entry is still that of one thread.
std::uint32_t grain_of(const ir::Module& module);

}  // namespace kiln::passes
