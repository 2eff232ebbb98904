#pragma once

#include <cstdint>

#include "passes/coarsen/affine_accesses.hpp"

namespace kiln::passes {

/// A quick look at whether the entry loads enough for rows to gain by sharing.
bool has_loads_to_share(const ir::Module& module);

/// How many neighbouring rows a thread should take, in a launch of that height. It is 1 unless they
/// would share many of their loads, which this finds out by trying.
std::uint32_t rows_to_take(ir::Module& module, const AffineAccesses& accesses, std::int64_t height,
                           bool ignores_cost);

}  // namespace kiln::passes
