#pragma once

#include "passes/runner.hpp"

namespace kiln::passes {

/// Makes the entry one loop around one barrier. In each iteration, a thread whose wait is over runs
/// on to its next. With `marks_uniform`, what ends the loop goes through `group_uniform`.
void loop_around_one_barrier(ir::Module& module, bool marks_uniform);
KILN_PASS(loop_around_one_barrier, .expects = {no_traps, simple_exchanges},
          .precedes = {address_spaces}, .leaves = {no_warp_barriers});

/// For a kernel whose threads all reach each `warp_barrier` together. Makes those wait for the
/// group.
void widen_warp_barriers(ir::Module& module);
KILN_PASS(widen_warp_barriers, .leaves = {no_warp_barriers});

/// Makes each barrier one that all of a group's threads reach together, for devices where no thread
/// may return before a barrier or go around it. If that is
/// provably so already, nothing else changes. Otherwise the entry becomes one loop with one
/// barrier, and takes 16 bytes more of shared memory.
void make_barriers_uniform(Runner& runner);

/// The same for a compiler that copies the rest of the kernel for each way past a barrier, as PoCL
/// does, and so takes exponential time. A kernel with barriers in more than a few constructs
/// becomes the one loop too. So does one with a barrier in a branch within a loop, on which PoCL
/// 3.1 can fail an assertion and end the process.
void make_barriers_uniform_and_plain(Runner& runner);

/// The same for a compiler that checks this for itself, and trusts no load of shared memory, as
/// WGSL's do. Each such load that decides whether a barrier is reached gets a `group_uniform`.
void make_barriers_visibly_uniform(Runner& runner);

/// The same for lavapipe. If a group does not fill its last vector, the spare lanes load zeros and
/// may keep that vector in a loop for longer than the others, which drops the rest of its work. So
/// there a kernel with a barrier in a loop becomes the one loop, which those lanes leave at once.
void make_barriers_uniform_for_spare_lanes(Runner& runner);

}  // namespace kiln::passes
