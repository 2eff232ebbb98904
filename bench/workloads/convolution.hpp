#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "../peer.hpp"

namespace bench {

/// Weights that add up to 256.
struct Filter {
  static constexpr int radius = 2;
  std::array<std::array<int, 2 * radius + 1>, 2 * radius + 1> weights;
};

/// One pixel of the filtered image. Past an edge, the last pixel repeats.
template <class Bytes>
BENCH_SHARED std::uint8_t filtered(int x, int y, int width, int height, const Filter& filter,
                                   Bytes image) {
  int sum = 0;
  for (int dy = -Filter::radius; dy <= Filter::radius; ++dy) {
    for (int dx = -Filter::radius; dx <= Filter::radius; ++dx) {
      const int column = std::clamp(x + dx, 0, width - 1);
      const int row = std::clamp(y + dy, 0, height - 1);
      sum += filter.weights[dy + Filter::radius][dx + Filter::radius] * image[row * width + column];
    }
  }
  return static_cast<std::uint8_t>((sum + 128) >> 8);
}

namespace peer {
void convolution(int width, int height, Filter filter, const std::uint8_t* in, std::uint8_t* out);
}  // namespace peer

}  // namespace bench
