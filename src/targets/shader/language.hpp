#pragma once

#include <cstdint>

#include "targets/common/quirks.hpp"

namespace kiln::shader {

/// What the steps that WGSL and GLSL share must know of the language and its driver.
struct Language {
  bool has_fma;
  std::uint32_t longest_array;  ///< In words, of a local variable.
  targets::Quirks quirks;
};

}  // namespace kiln::shader
