#pragma once

#include <cstdint>

#include "image/launch_abi.hpp"
#include "targets/common/gpu.hpp"

namespace kiln::cuda {

/// What PTX is generated for.
struct Target {
  int compute_capability;  ///< 90 for sm_90.
  targets::Gpu gpu{.spare_shared_bytes = targets::spare_shared_bytes_on_nvidia};
  std::uint64_t local_bytes = std::uint64_t{512} << 10;  ///< The most that a thread can have.
  std::uint32_t shared_bytes = 227 << 10;                ///< And a group.
  bool allows_wgmma = true;  ///< Where the device has it. It needs the driver for CUDA 12.6.
};

/// The first with ordered, scoped atomics and generic pointers to a kernel's parameters.
inline constexpr int oldest_compute_capability = 70;

/// Whether a launch's bytes are past the size that every driver takes as a parameter.
constexpr bool passes_arguments_in_memory(std::uint32_t header_offset) {
  return header_offset + sizeof(LaunchHeader) > 4096;
}

}  // namespace kiln::cuda
