#pragma once

#include <string>

#include "backends/shader/memory_layout.hpp"
#include "backends/webgpu/target.hpp"
#include "runtime/backend.hpp"

namespace kiln::webgpu {

/// Expects all of the pipeline's lowering.
std::string print_wgsl(const runtime::KernelCode& kernel, const shader::MemoryLayout& layout,
                       const Target& target);

}  // namespace kiln::webgpu
