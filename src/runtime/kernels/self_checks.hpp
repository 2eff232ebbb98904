// Kernels that check what no shader language promises, and only some kernels need. A stream runs
// each ahead of the first kernel that relies on it. So nothing blocks, and if the device fails, a
// KernelFault comes before any wrong result.
#pragma once

#include <cstdint>

#include "runtime/kernel_registry.hpp"

namespace kiln::runtime {

class Stream;

enum class SelfCheck : std::uint8_t {
  /// DoubleMode::float_pair needs floats that round to nearest, and a compiler that heeds fences.
  float_pairs = 1,
  /// WGSL has no fences, and what stands for them must order memory between groups.
  order_between_groups = 2,
};

void launch_self_check(Stream& stream, SelfCheck check);

/// The kernel of the first, which is for one index, and its arguments.
const RegisteredKernel& float_pair_check();
const void* float_pair_check_arguments();

}  // namespace kiln::runtime
