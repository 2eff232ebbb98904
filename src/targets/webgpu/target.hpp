#pragma once

#include <cstdint>

#include "targets/common/gpu.hpp"
#include "targets/common/quirks.hpp"

namespace kiln::webgpu {

/// What WGSL is generated for. The defaults are the least that WebGPU promises.
struct Target {
  std::uint32_t shared_bytes = 16 << 10;
  std::uint32_t uniform_bytes = 64 << 10;  ///< Of one binding.
  std::uint32_t subgroup_size = 0;         ///< Zero unless there are subgroups, all of one size.
  bool enables_subgroups = false;          ///< Browsers need the directive, and wgpu rejects it.
  bool has_f16 = false;
  bool has_i64 = false;  ///< This and the next are extensions of wgpu's.
  bool has_f64 = false;
  /// wgpu guards each loop with a 64-bit counter, after which no driver unrolls it.
  bool counts_every_loop = false;
  bool is_software = false;  ///< Then it is slow to compile, and gains nothing from longer code.
  targets::Quirks quirks{};

  bool is_hardware() const { return !is_software && !quirks.cuts_loops; }

  targets::Gpu gpu() const {
    return {.stores_words = true,
            .least_multiplied_bits = has_i64 ? 32U : 64U,
            .registers_in_thread = 128};
  }
};

}  // namespace kiln::webgpu
