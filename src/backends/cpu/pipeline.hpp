#pragma once

#include <string>

#include "runtime/backend.hpp"

namespace kiln::cpu {

/// As many floats as a 256-bit vector holds.
inline constexpr int warp_size = 8;

/// Lowers the kernel's module in place and returns it as LLVM IR text. Needs no CPU module.
std::string generate(runtime::KernelCode& kernel);

}  // namespace kiln::cpu
