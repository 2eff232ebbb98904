#pragma once

#include <cstdint>

#include "ir/module.hpp"

namespace kiln::passes {

/// Splits loads and stores until each moves a power of two of bytes, is aligned to that many, and
/// moves at most `widest`, which is 8 or more.
void split_accesses(ir::Module& module, std::uint32_t widest);

}  // namespace kiln::passes
