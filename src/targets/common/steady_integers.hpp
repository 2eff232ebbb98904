#pragma once

#include "passes/runner.hpp"
#include "targets/common/kernel.hpp"

namespace kiln::targets {

/// For an optimised module. Wishes for the integers that would make its code better, and optimises
/// again with those that are granted. Floats give the same results either way, on a device that
/// follows IEEE 754 in all but its approximations. `fuses` tells what a `mad` is there.
void fold_steady_integers(passes::Runner& runner, const Kernel& kernel, const Wishlist& wishes,
                          bool fuses);

}  // namespace kiln::targets
