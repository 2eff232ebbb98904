#pragma once

#include <cstdint>

#include "ir/module.hpp"
#include "passes/vectorize/target.hpp"

namespace kiln::passes {

/// Makes the entry run a piece of a row of indices or of groups, with the parameters that
/// `lower_launch_index_to_loop` gives it. Neighbouring threads run in the lanes of vectors, unless
/// scalar code is likely to be faster. Returns how many run together, which is then 1.
///
/// Expects an optimised kernel with prints and traps lowered. Afterwards nothing is left of the
/// thread's place, of cooperation but `fence`, or of shared variables, which have become local.
/// Atomics and volatile accesses are scalar, and promises about wrapping are restricted.
std::uint32_t lower_to_vector_rows(ir::Module& module, const VectorTarget& target,
                                   std::uint32_t header_offset);

/// Its last step. The entry is taken for what each thread of one warp runs, in step, and is made to
/// do all their work. If that would not pay, it returns false and leaves the module of no use.
bool vectorize(ir::Module& module, const VectorTarget& target);

}  // namespace kiln::passes
