// A shader's scratch is a buffer that the driver provides, beside those of the launch. It starts
// with the pool that exchanged_sums.hpp needs, and goes on with the local variables of some groups.
#pragma once

#include <cstdint>
#include <vector>

#include "passes/pass.hpp"

namespace kiln::passes {

/// They are zero between launches, but for the first word.
inline constexpr std::uint32_t pool_bytes = (8 << 17) + 256;

/// Drivers may be given this many bytes of local variables as they are. Mesa 22 takes a second to
/// compile that, and four times as long for twice as many.
inline constexpr std::uint64_t least_local_bytes_kept = 1 << 10;

/// Whether lowering could give the kernel a scratch.
bool may_need_scratch(const ir::Module& module);

/// The buffer that no view is in, in a module with `resolved_pointers`. It is added if there is
/// none.
ir::VariableId scratch_of(ir::Module& module);

/// The largest local variables, without which the rest take no more than `bytes_kept`.
std::vector<ir::VariableId> locals_to_move(const ir::Module& module, std::uint64_t bytes_kept);

/// Moves those to the scratch, and returns the bytes that a group takes there. A shader compiler
/// spells out the zeros that each thread must start an array with. The grid is one row of groups of
/// that many `threads`, all along x, whose words alternate so that a warp's accesses lie together.
std::uint64_t move_locals_to_scratch(ir::Module& module, std::uint64_t bytes_kept,
                                     std::uint32_t threads);
KILN_PASS(move_locals_to_scratch, .expects = {memory_as_words, relaxed_atomics});

}  // namespace kiln::passes
