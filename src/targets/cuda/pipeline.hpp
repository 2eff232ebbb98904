#pragma once

#include <string>

#include "runtime/backend.hpp"
#include "targets/cuda/target.hpp"

namespace kiln::cuda {

/// Lowers the kernel's module in place and returns its PTX. Needs no driver and no GPU.
/// Throws UnsupportedFeature for a kernel that no GPU could run.
std::string generate(runtime::KernelCode& kernel, Target target);

}  // namespace kiln::cuda
