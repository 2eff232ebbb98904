#pragma once

#include <cstdint>

#include "targets/common/gpu.hpp"
#include "targets/common/quirks.hpp"

namespace kiln::opencl {

/// What OpenCL C is generated for. The defaults are the least that OpenCL 1.2 promises.
struct Target {
  std::uint64_t parameter_bytes = 1024;  ///< Of all of a kernel's parameters together.
  std::uint64_t shared_bytes = 32 * std::uint64_t{1024};
  bool has_doubles = false;
  bool has_wide_atomics = false;
  bool has_float_atomics = false;  ///< PTX's additions of floats and doubles, by inline assembly.
  bool has_ptx_warps = false;   ///< PTX's shuffles and votes that wait for their lanes, likewise.
  bool converts_pairs = false;  ///< PTX's conversion of two floats to halves, likewise.
  bool has_fma = false;
  bool rounds_quotients = false;   ///< Of floats, and their square roots, correctly.
  bool has_device_fences = false;  ///< Of OpenCL C 2.0 or 3.0.
  bool is_nvidia = false;
  bool is_cpu = false;
  bool repeats_loads = false;        ///< Its compiler may move a plain load past a barrier.
  std::uint32_t sub_group_size = 0;  ///< Zero unless they have shuffles and ballots.
  /// The most that a thread of a GPU can have. This is NVIDIA's limit, past which its driver says
  /// no more than that a launch is out of resources.
  std::uint64_t local_bytes = std::uint64_t{512} << 10;
  targets::Gpu gpu{};
  targets::Quirks quirks{};
};

}  // namespace kiln::opencl
