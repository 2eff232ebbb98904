// How the driver finds a shader's memory. Its entry point is `main`.
#pragma once

#include <cstdint>

#include "targets/shader/launch_plan.hpp"
#include "targets/webgpu/target.hpp"

namespace kiln::webgpu {

/// The bindings, all in group 0. Constants, if there are any, are read-only storage, and a scratch
/// is storage. `buffers[n]`, if it is accessed, is storage at `first_buffer_binding + n`, and
/// read-only unless it is written.
inline constexpr std::uint32_t arguments_binding = 0;
inline constexpr std::uint32_t constants_binding = 1;
inline constexpr std::uint32_t scratch_binding = 2;
inline constexpr std::uint32_t first_buffer_binding = 3;

/// Otherwise they are read-only storage.
inline bool has_uniform_arguments(const shader::LaunchPlan& plan, const Target& target) {
  return plan.argument_bytes <= target.uniform_bytes;
}

}  // namespace kiln::webgpu
