// Memory takes a subgroup's atomics a sector at a time. A thread that adds to `g[k]` and then to
// `g[k + 1]`, as one does that deposits a particle or a force, sends two requests to the same
// sector.
#pragma once

#include <cstdint>

#include "passes/pass.hpp"

namespace kiln::passes {

/// Has two neighbouring lanes do both such sums of the one, and then both of the other, which
/// halves the requests. That is for relaxed sums of f32 in the entry, in a buffer that has no other
/// use. A subgroup that does not come whole to the place does its sums as before. It adds `lane`,
/// `read_lane` and `ballot_word`.
bool pair_sums(ir::Module& module, std::uint32_t subgroup_size);
KILN_PASS(pair_sums, .precedes = {address_spaces});

}  // namespace kiln::passes
