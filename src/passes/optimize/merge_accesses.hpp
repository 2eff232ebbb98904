#pragma once

#include <cstdint>

#include "ir/module.hpp"

namespace kiln::passes {

/// Raises the alignment of each access to what can be proved, up to `max_bytes`. Then joins loads,
/// and stores, of two or four neighbouring items into one aligned access of at most `max_bytes`.
/// Stores of one or two bytes are joined where they fill a word.
/// Expects an optimised module that still has its `within` instructions.
void merge_accesses(ir::Module& module, std::uint32_t max_bytes);

}  // namespace kiln::passes
