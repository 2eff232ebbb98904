#pragma once

#include <cstdint>

#include "ir/op.hpp"
#include "ir/type.hpp"

namespace kiln::passes {

/// What a processor's vector unit offers. A vector of 64-bit elements has as many lanes as any
/// other, so it may take two registers.
struct VectorTarget {
  /// The 32-bit elements in a register. With 1, code stays scalar.
  std::uint32_t lanes = 4;

  /// Without these, `load_lanes` and `store_lanes` are left only with a scalar pointer and a mask
  /// that is the constant true.
  bool has_masked_accesses = false;
  /// Or also with any mask, if the pointer is a scalar and the items are as wide as their type.
  bool has_masked_runs = false;

  /// Whether the target computes `op` on vectors, given the types of its result and of its last
  /// operand. What it does not is done lane by lane. Null stands for everything. It is not asked
  /// about what every target has: `broadcast`, `lane_numbers`, `mask_bits`, `select`, `within`, and
  /// `extract` and `insert` at a constant lane, which are the only ones left if this is not null.
  /// Nor is a `permute` then left, but of i32.
  bool (*computes)(ir::Op op, ir::Type result, ir::Type last_operand) = nullptr;

  /// Whether a `permute` in a fixed pattern and a `select` of its lanes take about one instruction.
  /// Then threads that walk rows move them in tiles.
  bool has_cheap_shuffles = false;

  /// Whether a vector may have a lane for each thread of a warp, and so take several registers.
  bool joins_registers = false;

  /// Whether the compiler that follows vectorises simple loops, which makes scalar code cheaper.
  bool vectorizes_simple_loops = false;

  /// Use vectors even where scalar code looks faster, as a test may want.
  bool ignores_cost = false;
};

}  // namespace kiln::passes
