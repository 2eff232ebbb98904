#pragma once

#include "ir/module.hpp"

namespace kiln::passes {

/// What an index is cut to where offsets wrap at 2^32 bytes.
inline constexpr std::uint32_t word_index_mask = (1U << 30) - 1;

/// For a device whose memory is arrays of 32-bit words. Afterwards each access moves one i32, and
/// its pointer is a `word` of a variable's `address`. A store of part of a word that other threads
/// can see becomes an atomic bit_and and bit_or. Expects resolved pointers, and atomics of 32 bits
/// that are not arithmetic on floats. Run `clean_up`, which removes the offsets that go unused.
void lower_to_words(ir::Module& module);

}  // namespace kiln::passes
