#pragma once

#include <string>

#include "runtime/backend.hpp"
#include "targets/cpu/target.hpp"

namespace kiln::cpu {

/// What `generate` leaves in the kernel for its launches. See Pacer.
struct Plan {
  std::uint32_t grain;
  std::uint32_t step;
};

/// Lowers the kernel's module in place and returns it as LLVM IR text. Needs no CPU module.
std::string generate(runtime::KernelCode& kernel, const Target& target);

}  // namespace kiln::cpu
