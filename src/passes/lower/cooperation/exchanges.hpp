#pragma once

#include <cstdint>

#include "image/warp.hpp"
#include "passes/pass.hpp"

namespace kiln::passes {

struct ExchangeOptions {
  std::uint32_t warp_size = threads_in_warp;  ///< At most 32.

  /// How many consecutive threads the hardware's `lane`, `read_lane` and `ballot` span: a subgroup
  /// or a vector, which may be narrower or wider than a warp. With 1, they are not used.
  std::uint32_t native_lanes = 1;

  /// Whether one core runs the whole group, so that memory is plentiful and no access races. Then
  /// shuffles take turns with two arrays, which halves their waits.
  bool has_one_core = false;
};

/// Makes a warp's `lane`, shuffles and ballots of the hardware's. What may have to pass between two
/// subgroups goes through new shared variables, as does `barrier_count`. An array for shuffles
/// takes four bytes for each thread, and ballots four for each warp. It adds `barrier`,
/// `warp_barrier` and 32-bit atomics on shared memory. A launch over an extent is left as it is.
void lower_exchanges(ir::Module& module, const ExchangeOptions& options);
KILN_PASS(lower_exchanges, .precedes = {address_spaces}, .leaves = {simple_exchanges});

/// For a device that has no 64-bit integers. Makes each `ballot` of `ballot_word`s.
void split_ballots(ir::Module& module, std::uint32_t subgroup_size);
KILN_PASS(split_ballots, .expects = {simple_exchanges});

}  // namespace kiln::passes
