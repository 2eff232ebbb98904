#pragma once

#include "backends/webgl/program.hpp"

namespace kiln::webgl {

/// Gathers if it can, and otherwise scatters.
Job run_launch(Work work);

}  // namespace kiln::webgl
