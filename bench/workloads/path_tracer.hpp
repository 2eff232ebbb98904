#pragma once

#include <span>

#include "../../examples/gallery/kernels/path_tracing.hpp"
#include "../peer.hpp"

namespace bench {

template <class T>
using Span = std::span<T>;

struct Shot {
  gallery::Camera camera;
  gallery::path_tracing::Sky sky;
  int side;  ///< Of the square picture.
  int samples;
};

template <class World>
BENCH_SHARED gallery::Colour pixel_colour(int x, int y, const World& world, const Shot& shot) {
  constexpr int bounces = 6;
  const float half = 0.5F * static_cast<float>(shot.side);
  gallery::Colour sum;
  for (int sample = 0; sample < shot.samples; ++sample) {
    gallery::Random random(y * shot.side + x, sample);
    const float across = (static_cast<float>(x) + random.uniform() - half) / half;
    const float up = (half - static_cast<float>(y) - random.uniform()) / half;
    const auto ray = shot.camera.ray({across, up}, random.in_disc() * 0.06F);
    sum += trace(world, shot.sky, ray, bounces, random);
  }
  return sum * (1 / static_cast<float>(shot.samples));
}

namespace peer {
void path_tracer(gallery::path_tracing::World<Span> world, Shot shot, gallery::Colour* picture);
}  // namespace peer

}  // namespace bench
