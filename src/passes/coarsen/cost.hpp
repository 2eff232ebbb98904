// Which kernels to coarsen, and how.
#pragma once

#include <cstdint>

#include "passes/coarsen/affine_accesses.hpp"

namespace kiln::passes {

/// Of any loop.
inline constexpr double guessed_iterations = 16;

/// Whether a thread could take several indices of the kernel without changing what it does.
bool can_coarsen(const ir::Module& module);

/// Whether neighbours in x reach into different rows of memory, as in a transpose.
bool has_crosswise_access(const AffineAccesses& accesses);

/// Whether neighbours in x may repeat some loop different numbers of times.
bool has_divergent_loop(const AffineAccesses& accesses);

/// Whether each index makes a call or does an atomic operation, which a thread's indices would do
/// one after another.
bool has_slow_step(const AffineAccesses& accesses);

/// Whether it mostly waits for memory, or for its threads to start. Any other kernel would only
/// lose threads, and gain registers.
bool gains_from_coarsening(const AffineAccesses& accesses);

/// Whether it stores bytes that neighbours could join into words, and does little else beside what
/// those stores would cost as atomics.
bool gains_from_whole_words(const AffineAccesses& accesses);

/// How many neighbouring indices would fill the widest accesses.
std::uint32_t neighbours_to_take(const AffineAccesses& accesses, std::uint32_t widest_access);

/// Whether the accesses of that many neighbours would merge. If not, each of a warp's accesses
/// would be spread over more memory than it was.
bool neighbours_merge(const AffineAccesses& accesses, std::uint32_t count,
                      std::uint32_t widest_access);

/// Whether it stores parts of words, and all such stores of that many neighbours would fill them.
bool neighbours_fill_words(const AffineAccesses& accesses, std::uint32_t count);

}  // namespace kiln::passes
