#pragma once

#include <cstdint>

#include "passes/coarsen/affine_accesses.hpp"

namespace kiln::passes {

/// The indices of one thread: `count` values of x that lie `spacing` apart, in neighbouring rows.
struct Tile {
  ir::Value first_x;
  ir::Value first_y;  ///< None leaves y as it is, in a single row.
  std::uint32_t count;
  std::uint32_t spacing;
  std::uint32_t rows = 1;

  /// If these are given, the indices before them are another thread's. They are computed along with
  /// the rest, which is quicker than parting ways, but have no effect.
  ir::Value first_own_x{};
  ir::Value first_own_y{};
};

/// Emits an entry for those indices, and ends the builder's region. They go through it in step, an
/// instruction at a time, so that all their loads come before any of their stores. What they share
/// is done once. They go through a divergent construct, or the tail, one after another.
void emit_in_step(const AffineAccesses& accesses, ir::Builder& build, const Tile& tile);

/// Emits an entry for one index, and leaves the builder's region open. `y` may be none.
void emit_alone(const ir::Function& entry, ir::Builder& build, ir::Value x, ir::Value y);

}  // namespace kiln::passes
