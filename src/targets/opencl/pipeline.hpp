#pragma once

#include <cstdint>
#include <string>

#include "runtime/backend.hpp"
#include "targets/opencl/target.hpp"

namespace kiln::opencl {

/// Lowers the kernel in place and prints it. Throws UnsupportedFeature if it is past a limit of the
/// device. A launch over an extent may be given a smaller group.
std::string generate(runtime::KernelCode& kernel, const Target& target);

/// Halves a group whose sides are powers of two until it has no more threads than that, or one.
runtime::GroupShape with_at_most(std::uint64_t threads, runtime::GroupShape group);

/// Whether what `generate` made of the module is more than OpenCL C 1.2.
bool needs_newer_language(const ir::Module& module, const Target& target);

}  // namespace kiln::opencl
