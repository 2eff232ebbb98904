#pragma once

#include <cstdint>

namespace kiln::targets {

/// The numbers that a kernel's groups and accesses are tuned for. The defaults are those of
/// NVIDIA's GPUs, and stand in for what OpenCL and WebGPU do not tell.
struct Gpu {
  std::uint32_t widest_access = 16;  ///< In bytes.
  /// Buffers are arrays of words, as a shader's are. Storing part of a word takes two atomics, and
  /// a store is wider than a word only if all stores to its buffer are.
  bool stores_words = false;
  /// Narrower divisions by constants are left to the driver, if only it has a `umul_high` for them.
  unsigned least_multiplied_bits = 32;
  std::uint32_t subgroup_size = 32;   ///< The threads that the hardware runs in step.
  std::uint32_t group_threads = 256;  ///< Of the group that a launch over an extent starts from.
  std::uint32_t deepest_group = 64;   ///< The most threads along z.
  /// Each thread can have this many 32-bit registers while the most threads are resident.
  std::uint32_t registers_at_full_occupancy = 32;
  std::uint32_t registers_in_thread = 255;
  std::uint32_t registers_in_group = 1 << 16;  ///< For all its threads together.
  std::uint32_t few_threads =
      1 << 15;  ///< A launch of no more leaves most of the GPU's room empty.
  std::uint32_t spare_shared_bytes = 16 << 10;  ///< What passes may give a group that has none.
};

inline constexpr std::uint32_t spare_shared_bytes_on_nvidia = 40 << 10;

}  // namespace kiln::targets
