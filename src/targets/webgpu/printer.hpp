#pragma once

#include <string>

#include "runtime/backend.hpp"
#include "targets/shader/memory_layout.hpp"
#include "targets/webgpu/target.hpp"

namespace kiln::webgpu {

/// Expects all of the pipeline's lowering.
std::string print_wgsl(const runtime::KernelCode& kernel, const shader::MemoryLayout& layout,
                       const Target& target);

}  // namespace kiln::webgpu
