// The steps that the pipelines for WGSL and GLSL both begin and end with.
#pragma once

#include <string_view>

#include "runtime/backend.hpp"

namespace kiln::shader {

/// Links and optimises, and leaves only floats that a shader has.
void start_lowering(runtime::KernelCode& kernel);

/// Expects words. Leaves only what a printer can print, or throws UnsupportedFeature, as for a
/// local variable of more words than `longest_array`.
void finish_lowering(runtime::KernelCode& kernel, bool cuts_loops, std::uint32_t longest_array);

/// Whether it may be one of the drivers of passes/lower/shaders/loop_budget.hpp. A browser can keep
/// a device's name to itself.
bool may_cut_loops(std::string_view device_name, bool is_software);

}  // namespace kiln::shader
