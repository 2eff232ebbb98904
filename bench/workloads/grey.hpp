#pragma once

#include <cstdint>

#include "../peer.hpp"

namespace bench {

struct Rgba {
  std::uint8_t red, green, blue, alpha;
};

/// By the weights of Rec. 601.
BENCH_SHARED inline std::uint8_t brightness(Rgba pixel) {
  return static_cast<std::uint8_t>((77 * pixel.red + 150 * pixel.green + 29 * pixel.blue) >> 8);
}

namespace peer {
void grey(int n, const Rgba* in, std::uint8_t* out);
}  // namespace peer

}  // namespace bench
