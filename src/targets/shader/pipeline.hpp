// The steps that the pipelines for WGSL and GLSL both begin and end with.
#pragma once

#include "passes/runner.hpp"
#include "passes/workarounds/shallow_nesting.hpp"
#include "targets/common/kernel.hpp"
#include "targets/shader/language.hpp"

namespace kiln::shader {

/// Links and optimises, with the steady integers that `wishes` grants, and emulates what the device
/// lacks.
void start_lowering(passes::Runner& runner, const targets::Kernel& kernel, const Language& language,
                    const targets::Wishlist& wishes);

/// For a module whose memory is words. Leaves only values and constants that a shader has, or
/// throws UnsupportedFeature.
void finish_lowering(passes::Runner& runner, const targets::Kernel& kernel,
                     const Language& language, passes::NestingLimits nesting = {});

/// For SwiftShader, after the last pass that adds many branches. See workarounds/bypasses.hpp.
void bypass_runs_of_branches(passes::Runner& runner, const targets::Kernel& kernel);

/// For a device that cuts loops short. It comes after the last pass that adds one.
void break_chains_of_loops(passes::Runner& runner, const targets::Kernel& kernel);

}  // namespace kiln::shader
