#pragma once

#include <kiln/kernel.hpp>

#include "camera.hpp"
#include "path_tracing.hpp"
#include "tile.hpp"

namespace gallery::path_tracing {

/// The kernel. kiln finds the three views inside `world`, and binds their buffers.
inline void trace_paths(kiln::Index2D at, Tile tile, Camera camera, float aperture,
                        World<kiln::View> world, Sky sky, int bounces,
                        kiln::View2D<Light> samples) {
  Random random = tile.random(at);
  const Ray ray = camera.ray(tile.point(at), random.in_disc() * aperture);
  const Colour light = trace(world, sky, ray, bounces, random);
  // A rare, very bright path would stay as a speck for thousands of samples.
  samples[at] = Light(min(light, {12, 12, 12}));
}

}  // namespace gallery::path_tracing
