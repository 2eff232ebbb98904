#pragma once

#include "passes/runner.hpp"
#include "targets/common/gpu.hpp"
#include "targets/common/kernel.hpp"

namespace kiln::targets {

struct GroupWorkOptions {
  const Gpu& gpu;
  const Wishlist& wishes;
  bool with_float_sums;  ///< See `adds_floats_once`.
};

/// For an entry that one thread of the grid runs. Has a group do once what its threads would each
/// do apart: update a counter, store parts of a sector, or compute what is the same for all. Gives
/// the tiling from then on.
Tiling work_together(passes::Runner& runner, const Kernel& kernel, Tiling tiling,
                     const GroupWorkOptions& options);

}  // namespace kiln::targets
