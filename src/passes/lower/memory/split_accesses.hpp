#pragma once

#include <cstdint>

#include "passes/pass.hpp"

namespace kiln::passes {

/// Splits loads and stores until each moves a power of two of bytes, is aligned to that many, and
/// moves at most `widest`, which is 8 or more. A pointer that is in pieces would hide its space.
bool split_accesses(ir::Module& module, std::uint32_t widest);
KILN_PASS(split_accesses, .expects = {address_spaces});

}  // namespace kiln::passes
