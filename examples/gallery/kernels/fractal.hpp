// The Mandelbrot set, lit as if it stood in relief. One template serves float and double.
#pragma once

#include <array>
#include <cmath>
#include <kiln/kernel.hpp>

#include "tile.hpp"
#include "vector.hpp"

namespace gallery::fractal {

template <class Real>
struct Region {
  Real x = 0;
  Real y = 0;
  float radius = 1;
  int most_rounds = 0;
};

/// Colours around a circle, one turn for each whole number.
struct Palette {
  std::array<Colour, 6> stops;

  Colour at(float turns) const {
    const float position = (turns - std::floor(turns)) * 6;
    const unsigned stop = static_cast<unsigned>(position);
    const float onwards = smoothstep(0, 1, position - std::floor(position));
    return mix(stops[stop % 6], stops[(stop + 1) % 6], onwards);
  }
};

/// Most of the set is a heart and a disc, whose points would each use up every round.
inline bool is_well_inside(Vec2 c) {
  const float q = square(c.x - 0.25f) + square(c.y);
  return q * (q + c.x - 0.25f) < 0.2499f * square(c.y) || square(c.x + 1) + square(c.y) < 0.0624f;
}

/// Colours a point by how it escaped: when, to where, and how fast that place moves with it.
inline Colour shade(int rounds, Vec2 z, Vec2 slope, const Palette& palette) {
  const float log_size = 0.5f * std::log2(dot(z, z));
  const float smooth_rounds = static_cast<float>(rounds) + 3 - std::log2(log_size);
  const Colour colour = palette.at(0.17f * std::sqrt(std::max(smooth_rounds, 0.f)) - 0.3f);

  const Vec2 downhill = rotate(z, {slope.x, -slope.y}) * (1 / (length(z) * length(slope)));
  const float distance_to_set = length(z) * log_size / length(slope);
  const float steepness = 0.25f + 0.9f / (1 + 14 * distance_to_set);
  const Vec3 normal = normalize({downhill.x * steepness, downhill.y * steepness, 1});
  const float lit = saturate(dot(normal, {-0.5f, 0.62f, 0.6f}));
  const float gloss = square(square(square(square(lit))));
  const float crevice = smoothstep(-0.0012f, 0.003f, distance_to_set);
  return (colour * (0.14f + 1.15f * lit * lit) + Colour{0.3f, 0.28f, 0.25f} * gloss) * crevice;
}

/// The kernel. Only z needs all the digits, so the rest stays in float.
template <class Real>
void mandelbrot(kiln::Index2D at, Tile tile, Region<Real> region, Palette palette,
                kiln::View2D<Light> samples) {
  const Vec2 offset = tile.point(at) * region.radius;
  const Real cx = region.x + offset.x;
  const Real cy = region.y + offset.y;

  Real x = cx;
  Real y = cy;
  Vec2 z{static_cast<float>(x), static_cast<float>(y)};
  Vec2 slope{region.radius, 0};
  int rounds = is_well_inside(z) ? region.most_rounds : 0;
  while (rounds < region.most_rounds && dot(z, z) < 4096) {
    slope = rotate(slope, z * 2) + Vec2{region.radius, 0};
    const Real xy = x * y;
    x = (x + y) * (x - y) + cx;
    y = xy + xy + cy;
    z = {static_cast<float>(x), static_cast<float>(y)};
    ++rounds;
  }
  samples[at] = Light(rounds < region.most_rounds ? shade(rounds, z, slope, palette) : Colour{});
}

}  // namespace gallery::fractal
