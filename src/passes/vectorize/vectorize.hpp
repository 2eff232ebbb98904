#pragma once

#include <cstdint>

#include "passes/combine/counters.hpp"
#include "passes/runner.hpp"
#include "passes/vectorize/target.hpp"

namespace kiln::passes {

/// Each lane has a copy of the counters, which every piece must clear and apply.
inline constexpr std::uint32_t most_counter_bytes = 4096;

/// Makes the entry run a piece of a row of indices or of groups, with the parameters that
/// `lower_launch_index_to_loop` gives it. Neighbouring threads run in the lanes of vectors, unless
/// scalar code is likely to be faster. Returns how many run together, which is then 1.
///
/// Shared variables become local, and of cooperation only `fence` is left.
/// Atomics and volatile accesses are scalar, and promises about wrapping are restricted. The
/// piece's indices share their uniform work, and their updates of the counters that the rules find.
std::uint32_t lower_to_vector_rows(Runner& runner, const VectorTarget& target,
                                   std::uint32_t header_offset, const CounterRules& counters);

/// Its last step. The entry is taken for what each lane of one vector runs, in step, and is made to
/// do all their work. If that would not pay, it returns false and leaves the module of no use.
bool vectorize(Runner& runner, const VectorTarget& target);

/// What the lanes shared is local to the one thread that runs them once they are vectors.
void make_shared_local(ir::Module& module, std::uint32_t lanes);
KILN_PASS(make_shared_local, .undoes = {no_locals});

}  // namespace kiln::passes
