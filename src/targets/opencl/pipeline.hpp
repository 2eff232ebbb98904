#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "passes/runner.hpp"
#include "targets/common/kernel.hpp"
#include "targets/opencl/target.hpp"

namespace kiln::opencl {

/// How to fill the kernel's parameters. See KernelLayout.
struct Plan {
  std::uint64_t argument_bytes = 0;
  bool passes_arguments_by_value = true;
  std::vector<std::uint32_t> buffer_positions;  ///< Of a pointer to each, in the arguments.
  std::string constants;
  bool needs_newer_language = false;  ///< Than OpenCL C 1.2.
  /// If not zero, NVIDIA's compiler is told that a thread may have this many.
  std::uint32_t registers = 0;
};
using Code = targets::CodeWith<Plan>;

/// Gives OpenCL C.
Code compile(passes::Runner& runner, targets::Kernel kernel, const Target& target);

}  // namespace kiln::opencl
