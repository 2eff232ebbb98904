#pragma once

#include <cstdint>

#include "passes/pass.hpp"

namespace kiln::passes {

/// Has each small, counted inner loop that loads from memory do several iterations at a time while
/// that many are left, with all their read-only loads first. A GPU's thread waits for a load only
/// when it needs the value, so the waits then overlap. The loop as it was does the rest. Simplify
/// afterwards, which has the iterations use those loads.
///
/// `words_in_flight` is for a launch with too few threads to keep memory busy. Then a thread has
/// registers to spare, and loads about that many words at a time.
bool overlap_iterations(ir::Module& module, std::uint32_t words_in_flight);
KILN_PASS(overlap_iterations);

/// Whether it would change anything.
bool has_loop_to_overlap(const ir::Module& module);

}  // namespace kiln::passes
