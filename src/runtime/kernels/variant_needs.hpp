#pragma once

#include <cstdint>

#include "passes/analysis/stored_pointers.hpp"

namespace kiln::runtime {

/// What the run time must do for a variant, besides launching it.
struct VariantNeeds {
  bool prints = false;
  std::uint8_t self_checks = 0;       ///< The bits of each SelfCheck that it relies on.
  passes::StoredPointers pointers{};  ///< Empty where the engine keeps pointers.
};

}  // namespace kiln::runtime
