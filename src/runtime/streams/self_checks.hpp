// Kernels that check what no shader language promises, and only some kernels need. A stream runs
// each ahead of the first kernel that relies on it. So nothing blocks, and if the device fails, a
// KernelFault comes before any wrong result.
#pragma once

#include "runtime/kernel_registry.hpp"

#include "runtime/kernels/variant_needs.hpp"

namespace kiln::runtime {

class Stream;

void launch_self_check(Stream& stream, SelfCheck check);

/// The kernel of the first, which is for one index, and its arguments.
const RegisteredKernel& float_pair_check();
const void* float_pair_check_arguments();

}  // namespace kiln::runtime
