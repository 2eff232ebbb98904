#pragma once

#include <string>

#include "runtime/backend.hpp"
#include "targets/webgl/target.hpp"

namespace kiln::webgl {

/// Lowers a kernel and prints its fragment shader. Its `plan` becomes a Plan. Expects no
/// cooperation, and no atomics but reductions.
std::string generate(runtime::KernelCode& kernel, const Target& target);

}  // namespace kiln::webgl
