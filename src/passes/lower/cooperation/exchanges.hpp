#pragma once

#include <cstdint>

#include "passes/pass.hpp"

namespace kiln::passes {

/// Passes shuffles, ballots and `barrier_count` through new shared variables, and computes `lane`.
/// Afterwards threads wait only at `barrier` and `warp_barrier`. A shuffle takes four bytes for
/// each thread, and a ballot up to eight for each warp. It adds 32-bit atomics on shared memory. A
/// launch over an extent is left as it is.
void lower_exchanges(ir::Module& module, std::uint32_t warp_size);
KILN_PASS(lower_exchanges, .precedes = {address_spaces}, .leaves = {simple_exchanges});

/// For a device whose warps have `lane`, `shuffle` and `ballot` of their own. Each shuffle becomes
/// a `shuffle` from a lane that exists, and only `barrier_count` passes through shared memory.
void lower_to_native_exchanges(ir::Module& module, std::uint32_t warp_size);
KILN_PASS(lower_to_native_exchanges, .precedes = {address_spaces}, .leaves = {simple_exchanges});

/// For such a device that has no 64-bit integers. Makes each `ballot` of `ballot_word`s.
void split_ballots(ir::Module& module, std::uint32_t warp_size);
KILN_PASS(split_ballots, .expects = {simple_exchanges});

}  // namespace kiln::passes
