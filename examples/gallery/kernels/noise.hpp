#pragma once

#include <cmath>
#include <cstdint>

#include "vector.hpp"

namespace gallery {

/// Smooth hills from 0 to 1, about one unit apart.
inline float noise(Vec2 point) {
  const Vec2 cell{std::floor(point.x), std::floor(point.y)};
  const auto corner = [&](int right, int up) {
    const auto x = static_cast<std::uint32_t>(static_cast<int>(cell.x) + right);
    const auto y = static_cast<std::uint32_t>(static_cast<int>(cell.y) + up);
    const std::uint32_t mixed = x * 0x8da6b343u + y * 0xd8163841u;
    return static_cast<float>((mixed ^ mixed >> 15) * 0x2c1b3c6du >> 8) * 0x1p-24f;
  };
  const float across = smoothstep(0, 1, point.x - cell.x);
  return mix(mix(corner(0, 0), corner(1, 0), across), mix(corner(0, 1), corner(1, 1), across),
             smoothstep(0, 1, point.y - cell.y));
}

/// The same, with smaller hills on the hills.
inline float rough_noise(Vec2 point) {
  float sum = 0;
  float height = 0.53f;
  for (int octave = 0; octave < 4; ++octave) {
    sum += height * noise(point);
    point = rotate(point, {1.7f, 1.2f});
    height *= 0.5f;
  }
  return sum;
}

}  // namespace gallery
