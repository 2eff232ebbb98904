#pragma once

#include "passes/pass.hpp"
#include "passes/vectorize/lane_divergence.hpp"

namespace kiln::passes {

/// Makes one run of the entry do what that many threads would, in step. Other functions
/// get a mask as their last parameter. `lane`, `read_lane` and `ballot` become operations on
/// vectors.
void widen_to_lanes(ir::Module& module, const LaneDivergence& divergence, unsigned lanes);
KILN_PASS(widen_to_lanes,
          .expects = {no_locals, no_groups, no_launch_index, no_barriers, simple_exchanges});

}  // namespace kiln::passes
