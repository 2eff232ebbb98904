#pragma once

#include "kiln/detail/matrix/intrinsics.hpp"
#include "passes/runner.hpp"

namespace kiln::targets {

using detail::MatrixUnit;

/// If the kernel has tiles of matrices, keeps their code for this unit and unrolls it. It comes
/// first, so that no other pass spends time on the code for other devices.
void settle_tiles(passes::Runner& runner, MatrixUnit unit);

}  // namespace kiln::targets
