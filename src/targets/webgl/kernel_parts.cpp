#include "targets/webgl/kernel_parts.hpp"

#include "support/format.hpp"

namespace kiln::webgl::glsl {

std::string prelude(std::uint32_t row_words) {
  return format(R"(#version 300 es
precision highp float;
precision highp int;
precision highp sampler2D;
precision highp usampler2D;
precision highp usampler2DArray;
const uint row_words = {}u;

ivec2 texel_of(uint index) {{ return ivec2(index % row_words, index / row_words); }}
uint fetch(usampler2D words, uint index) {{ return texelFetch(words, texel_of(index), 0).x; }}
)",
                row_words);
}

}  // namespace kiln::webgl::glsl
