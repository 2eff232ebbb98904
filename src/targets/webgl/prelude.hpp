// The GLSL that comes before the printed functions, for what the language lacks.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kiln::webgl::glsl {

/// What every shader starts with. It has `row_words`, and `fetch` for a word of a buffer.
std::string prelude(std::uint32_t row_words);

inline constexpr std::string_view bit_counts = R"(
uint count_ones(uint x) {
  x -= x >> 1u & 0x55555555u;
  x = (x & 0x33333333u) + (x >> 2u & 0x33333333u);
  return ((x + (x >> 4u)) & 0x0f0f0f0fu) * 0x01010101u >> 24u;
}

uint leading_zeros(uint x) {
  x |= x >> 1u; x |= x >> 2u; x |= x >> 4u; x |= x >> 8u;
  return count_ones(~(x | x >> 16u));
}
)";

}  // namespace kiln::webgl::glsl
