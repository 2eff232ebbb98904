#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// What an index is cut to where offsets wrap at 2^32 bytes.
inline constexpr std::uint32_t word_index_mask = (1U << 30) - 1;

/// For a device whose memory is arrays of 32-bit words. A store of part of a word that other
/// threads can see becomes an atomic bit_and and bit_or. Run `clean_up`, which removes the offsets
/// that go unused.
///
/// Each access moves one word, unless the device `keeps_vectors`. Then one to a buffer may move two
/// or four, as `choose_elements` decides.
void lower_to_words(ir::Module& module, bool keeps_vectors);
KILN_PASS(lower_to_words, .expects = {resolved_pointers, word_atomics},
          .leaves = {memory_as_words});

}  // namespace kiln::passes
