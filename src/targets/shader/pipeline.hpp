// The steps that the pipelines for WGSL and GLSL both begin and end with.
#pragma once

#include <cstdint>

#include "runtime/backend.hpp"

namespace kiln::shader {

/// Links and optimises, and leaves only floats that a shader has. `has_fma` is whether the
/// language has such a function.
void start_lowering(runtime::KernelCode& kernel, bool has_fma);

/// Expects words. Leaves only what a printer can print, or throws UnsupportedFeature, as for a
/// local variable of more words than `longest_array`.
void finish_lowering(runtime::KernelCode& kernel, std::uint32_t longest_array);

}  // namespace kiln::shader
