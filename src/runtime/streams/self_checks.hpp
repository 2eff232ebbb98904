// Kernels that check what no shader language promises, and only some kernels need. A stream runs
// each ahead of the first kernel that relies on it. So nothing blocks, and if the device fails, a
// KernelFault comes before any wrong result.
#pragma once

#include "runtime/kernel_registry.hpp"
#include "targets/common/variant_needs.hpp"

namespace kiln::runtime {

class Stream;
using targets::SelfCheck;

/// For the sake of a kernel that relies on it.
void launch_self_check(Stream& stream, SelfCheck check, const RegisteredKernel& reliant);

}  // namespace kiln::runtime
