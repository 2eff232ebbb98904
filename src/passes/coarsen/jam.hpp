#pragma once

#include <cstdint>

#include "passes/coarsen/affine_accesses.hpp"

namespace kiln::passes {

/// Emits an entry for the `count` values of x that lie `spacing` apart from `first_x` on, and ends
/// the builder's region. They go through it in step, an instruction at a time, so that all their
/// loads come before any of their stores. What they share is done once. They go through a divergent
/// construct, or the tail, one after another.
void emit_in_step(const AffineAccesses& accesses, ir::Builder& build, ir::Value first_x,
                  std::uint32_t count, std::uint32_t spacing);

/// Emits an entry for one x, and leaves the builder's region open.
void emit_alone(const ir::Function& entry, ir::Builder& build, ir::Value x);

}  // namespace kiln::passes
