#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "targets/common/kernel.hpp"
#include "targets/opencl/kernel_layout.hpp"

namespace kiln::opencl {

/// The name of the kernel function, which profilers show.
std::string entry_symbol(std::string_view kernel_name);

/// OpenCL C 1.2 for a kernel that the pipeline has lowered.
std::string print_opencl_c(const ir::Module& module, std::string_view name,
                           const std::optional<targets::GroupShape>& group,
                           const KernelLayout& layout, const Target& target);

}  // namespace kiln::opencl
