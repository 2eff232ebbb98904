#pragma once

#include <cstdint>

#include "passes/analysis/stored_pointers.hpp"

namespace kiln::targets {

/// See runtime/streams/self_checks.hpp.
enum class SelfCheck : std::uint8_t {
  /// DoubleMode::float_pair needs floats that round to nearest, and a compiler that heeds
  /// optimisation barriers.
  float_pairs = 1,
  /// WGSL has no fences, and what stands for them must order memory between groups.
  order_between_groups = 2,
};

/// What the run time must do for a variant, besides launching it.
struct VariantNeeds {
  bool prints = false;
  std::uint8_t self_checks = 0;       ///< The bits of each SelfCheck that it relies on.
  passes::StoredPointers pointers{};  ///< Empty where the engine keeps pointers.
};

}  // namespace kiln::targets
