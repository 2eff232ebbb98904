#pragma once

#include "passes/runner.hpp"
#include "targets/common/kernel.hpp"
#include "targets/webgl/plan.hpp"
#include "targets/webgl/target.hpp"

namespace kiln::webgl {

using Code = targets::CodeWith<Plan>;

/// Gives a fragment shader in GLSL ES. The kernel has no cooperation, and no atomics but
/// reductions.
Code compile(passes::Runner& runner, const targets::Kernel& kernel, const Target& target);

}  // namespace kiln::webgl
