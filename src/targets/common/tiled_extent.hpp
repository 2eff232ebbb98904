#pragma once

#include <optional>

#include "passes/runner.hpp"
#include "targets/common/kernel.hpp"
#include "targets/common/wishes.hpp"

namespace kiln::targets {

/// The rows and columns over which threads may take tiles, if the kernel could gain by that and the
/// launch's extent is known. A kernel over one axis is first made to run over two.
std::optional<Extent> extent_to_tile(passes::Runner& runner, const Kernel& kernel,
                                     const Wishlist& wishes);

}  // namespace kiln::targets
