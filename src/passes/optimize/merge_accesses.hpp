#pragma once

#include <cstdint>

#include "passes/pass.hpp"

namespace kiln::passes {

/// Raises the alignment of each access to what can be proved, up to `max_bytes`. Then joins loads,
/// and stores, of two or four neighbouring items into one aligned access of at most `max_bytes`.
/// Stores of one or two bytes are joined where they fill a word.
/// It learns the alignment of a buffer from its `within`.
void merge_accesses(ir::Module& module, std::uint32_t max_bytes);
KILN_PASS(merge_accesses, .precedes = {address_spaces});

}  // namespace kiln::passes
