#pragma once

#include <string>
#include <string_view>

#include "runtime/backend.hpp"
#include "targets/opencl/kernel_layout.hpp"

namespace kiln::opencl {

/// The name of the kernel function, which profilers show.
std::string entry_symbol(std::string_view kernel_name);

/// OpenCL C 1.2 for a kernel that the pipeline has lowered.
std::string print_source(const runtime::KernelCode& kernel, const KernelLayout& layout,
                         const Target& target);

}  // namespace kiln::opencl
