// A galaxy of gas, stars and dust. Dust hides only what is behind it, so order matters. Each frame:
//
//   project            turns particles into sprites
//   file_sprites       lists each sprite under the cells of a grid that it touches
//   kiln::sort_by_key  orders that list by cell, and then by depth
//   find_cells         finds where each cell's part starts
//   blend              walks a pixel's cell from front to back
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <kiln/kernel.hpp>

#include "camera.hpp"
#include "tile.hpp"
#include "vector.hpp"

namespace gallery::particles {

struct Particle {
  float orbit = 0;  ///< Its distance from the axis.
  float phase = 0;
  float height = 0;
  float crowding = 0;  ///< How much it lingers in the arms, from 0 to 1.
  float lead = 0;      ///< How far ahead of the others its arms are.
  float radius = 0;
  Colour light;
  float opacity = 0;
};

struct Sprite {
  Vec2 centre;
  float radius = 0;  ///< Zero if it is not to be seen.
  float depth = 0;
  Light light;
  float opacity = 0;
};

/// Square cells over the picture. No sprite is wider than one, so none touches more than four.
struct Grid {
  kiln::Index2D cells;
  float cell_size = 1;

  int count() const { return cells.x * cells.y; }

  kiln::Index2D cell_at(Vec2 point) const {
    return {static_cast<int>(std::floor(point.x / cell_size)) + cells.x / 2,
            static_cast<int>(std::floor(point.y / cell_size)) + cells.y / 2};
  }

  /// Cells outside the picture share the number after the last.
  int number_of(kiln::Index2D cell) const {
    const bool is_inside = cell.x >= 0 && cell.x < cells.x && cell.y >= 0 && cell.y < cells.y;
    return is_inside ? cell.y * cells.x + cell.x : count();
  }
};

struct Place {
  Vec3 position;
  float presence = 1;  ///< Clouds thin out between the arms.
};

/// The arms are traffic jams: inner particles are faster, but all slow down in the same places.
inline Place place_of(const Particle& particle, float seconds) {
  const float free = particle.phase - 0.05f * seconds / (particle.orbit + 0.15f);
  const float slowed = free - 0.42f * particle.crowding * std::sin(2 * free);
  const float jammed = slowed - 0.3f * particle.crowding * std::sin(2 * slowed);
  const float twist = 4.2f * std::log(particle.orbit + 0.12f) + particle.lead;
  const Vec2 around = on_circle(jammed + twist) * particle.orbit;
  const float from_arm = 1 - square(square(square(std::cos(jammed))));
  return {{around.x, particle.height, around.y},
          saturate(1 - square(particle.crowding) * from_arm)};
}

inline void project(kiln::Index1D i, kiln::View<const Particle> particles, float seconds,
                    Camera camera, Grid grid, float pixel_size, kiln::View<Sprite> sprites) {
  const Particle particle = particles[i];
  const Place place = place_of(particle, seconds);
  const Vec3 seen = camera.project(place.position);
  const float true_radius = particle.radius * Camera::focal_length / seen.z;
  // What is smaller than a pixel would flicker, so it is drawn larger and fainter.
  const float radius = std::clamp(true_radius, 1.4f * pixel_size, 0.499f * grid.cell_size);
  const float strength =
      place.presence * std::min(square(true_radius / radius), 1.f) * smoothstep(0.1f, 0.4f, seen.z);
  sprites[i] = {{seen.x, seen.y},
                seen.z > 0.1f ? radius : 0,
                seen.z,
                Light(particle.light * strength),
                particle.opacity * strength};
}

/// Four threads for each sprite, one for each corner. A key is a cell's number above a depth.
inline void file_sprites(kiln::Index1D i, kiln::View<const Sprite> sprites, Grid grid,
                         float depth_scale, kiln::View<std::uint32_t> keys, kiln::View<int> order) {
  const Sprite sprite = sprites[i / 4];
  const Vec2 reach{sprite.radius, sprite.radius};
  const kiln::Index2D cell = grid.cell_at(sprite.centre - reach) + kiln::Index2D{i % 2, i / 2 % 2};
  const kiln::Index2D last = grid.cell_at(sprite.centre + reach);
  const bool touches = sprite.radius > 0 && cell.x <= last.x && cell.y <= last.y;
  const auto number = static_cast<std::uint32_t>(touches ? grid.number_of(cell) : grid.count());
  keys[i] = number << 16 | static_cast<std::uint32_t>(saturate(sprite.depth * depth_scale) * 65535);
  order[i] = i / 4;
}

inline void find_cells(kiln::Index1D cell, kiln::View<const std::uint32_t> keys,
                       kiln::View<int> starts) {
  const auto first =
      std::lower_bound(keys.begin(), keys.end(), static_cast<std::uint32_t>(cell) << 16);
  starts[cell] = static_cast<int>(first - keys.begin());
}

/// The light of stars too many to draw, and of the core.
inline Colour haze(const Ray& ray) {
  constexpr Vec3 flatten{1, 1.9f, 1};
  const Vec3 miss = cross(ray.origin * flatten, normalize(ray.direction * flatten));
  const float squared = dot(miss, miss);
  return Colour{1, 0.66f, 0.36f} * (0.007f / (squared + 0.0016f) / (1 + 12 * squared)) +
         Colour{0.022f, 0.032f, 0.085f} * (1 / (1 + 2.5f * squared));
}

struct SortedSprites {
  Grid grid;
  kiln::View<const int> starts;
  kiln::View<const int> order;
  kiln::View<const Sprite> sprites;
};

inline void blend(kiln::Index2D at, Tile tile, Camera camera, SortedSprites sorted,
                  kiln::View2D<Light> samples) {
  const Vec2 point = tile.point(at);
  const int cell = sorted.grid.number_of(sorted.grid.cell_at(point));
  const int end = sorted.starts[std::min(cell + 1, sorted.grid.count())];

  Colour seen;
  float clearness = 1;
  float clearness_to_core = 1;
  for (int entry = sorted.starts[cell]; entry < end; ++entry) {
    const Sprite& sprite = sorted.sprites[sorted.order[entry]];
    const Vec2 offset = point - sprite.centre;
    if (dot(offset, offset) >= square(sprite.radius)) continue;
    const float cover = square(1 - dot(offset, offset) / square(sprite.radius));
    seen += sprite.light.colour() * (cover * clearness);
    clearness *= 1 - cover * sprite.opacity;
    if (sprite.depth < camera.focus) clearness_to_core = clearness;
  }
  samples[at] = Light(seen + haze(camera.ray(point)) * clearness_to_core);
}

}  // namespace gallery::particles
