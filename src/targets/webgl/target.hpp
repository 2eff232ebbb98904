#pragma once

#include <cstdint>

#include "targets/common/quirks.hpp"

namespace kiln::webgl {

inline constexpr std::uint32_t most_outputs = 8;

/// What GLSL is generated for. The defaults are the least that WebGL 2 promises.
struct Target {
  std::uint32_t row_words = 2048;  ///< A power of two: the width of a texture of several rows.
  std::uint32_t outputs = 4;       ///< Of a fragment shader.
  std::uint32_t argument_bytes = 200 * 16;  ///< Any more are read from a texture.
  bool is_software = false;
  targets::Quirks quirks{};
};

}  // namespace kiln::webgl
