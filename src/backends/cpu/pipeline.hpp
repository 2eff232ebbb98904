#pragma once

#include <string>

#include "runtime/backend.hpp"

namespace kiln::cpu {

/// Lowers the kernel's module in place and returns it as LLVM IR text. Needs no CPU module.
/// Throws UnsupportedFeature for a kernel that works in groups.
std::string generate(runtime::KernelCode& kernel);

}  // namespace kiln::cpu
