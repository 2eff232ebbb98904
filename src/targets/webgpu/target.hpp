#pragma once

#include <cstdint>

#include "targets/common/gpu.hpp"
#include "targets/common/quirks.hpp"

namespace kiln::webgpu {

/// The size that most code which uses warps was written for.
inline constexpr std::uint32_t usual_warp_size = 32;

/// What WGSL is generated for. The defaults are the least that WebGPU promises.
struct Target {
  std::uint32_t shared_bytes = 16 << 10;
  std::uint32_t uniform_bytes = 64 << 10;  ///< Of one binding.
  std::uint32_t warp_size = usual_warp_size;
  bool has_subgroups = false;      ///< All of the warp's size.
  bool enables_subgroups = false;  ///< Browsers need the directive, and wgpu rejects it.
  /// wgpu guards each loop with a 64-bit counter, after which no driver unrolls it. Set only for
  /// hardware, since software drivers are slow to compile.
  bool needs_unrolling = false;
  targets::Gpu gpu{.widest_access = 4};  ///< Buffers are arrays of words.
  targets::Quirks quirks{};
};

}  // namespace kiln::webgpu
