#pragma once

#include <string>

#include "targets/shader/memory_layout.hpp"
#include "targets/webgpu/target.hpp"

namespace kiln::webgpu {

std::string print_wgsl(const ir::Module& module, const shader::MemoryLayout& layout,
                       std::uint32_t group_threads, const Target& target);

}  // namespace kiln::webgpu
