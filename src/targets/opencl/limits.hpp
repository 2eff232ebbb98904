// What an OpenCL device has room for. Each of these throws UnsupportedFeature for a kernel that
// needs more.
#pragma once

#include "targets/common/kernel.hpp"
#include "targets/opencl/kernel_layout.hpp"
#include "targets/opencl/target.hpp"

namespace kiln::opencl {

/// For a CPU. A launch over an extent may get a smaller group.
void fit_group_to_stack(const ir::Module& module, targets::Kernel& kernel);

void check_locals_on_gpu(const ir::Module& module, const targets::Kernel& kernel,
                         const Target& target);

/// For a kernel that is ready to print.
void check_limits(const ir::Module& module, const targets::Kernel& kernel,
                  const KernelLayout& layout, const Target& target);

}  // namespace kiln::opencl
