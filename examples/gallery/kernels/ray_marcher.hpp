// A pavilion on a lake, with no mesh and no texture. One function says how far any point is from
// the nearest surface, and a ray can safely step that far.
#pragma once

#include <algorithm>
#include <cmath>
#include <kiln/kernel.hpp>

#include "camera.hpp"
#include "noise.hpp"
#include "tile.hpp"
#include "vector.hpp"

namespace gallery::ray_marcher {

inline constexpr Vec3 lantern_centre{0, 1.72f, 0};
inline constexpr float far_away = 1e4f;

struct Weather {
  Vec3 to_sun;
  Colour sun;
  Colour horizon;
  Colour zenith;
  Colour flame;
};

/// The distance to a rectangle with round corners, from how far a point is beyond each side.
inline float slab(float beyond_x, float beyond_y) {
  const Vec2 outside{std::max(beyond_x, 0.f), std::max(beyond_y, 0.f)};
  return length(outside) + std::min(std::max(beyond_x, beyond_y), 0.f) - 0.02f;
}

inline float stone(Vec3 p) {
  // Three mirrors fold the eight sides onto half of one, with x outwards and y along the wall.
  Vec2 plan{std::max(std::abs(p.x), std::abs(p.z)), std::min(std::abs(p.x), std::abs(p.z))};
  constexpr Vec2 mirror{-0.382683f, 0.92388f};
  plan = plan - mirror * (2 * std::max(dot(plan, mirror), 0.f));

  const float from_wall = std::abs(plan.x - 2.6f);
  const float from_column = length(plan - Vec2{2.6f, 1.077f});
  const float steps = std::min({slab(plan.x - 3, p.y - 0.42f), slab(plan.x - 3.3f, p.y - 0.26f),
                                slab(plan.x - 3.6f, p.y - 0.1f)});
  const float shaft = std::max(from_column - 0.14f + 0.014f * p.y, p.y - 2.5f);
  const float collars = slab(from_column - 0.17f, std::abs(std::abs(p.y - 1.47f) - 0.98f) - 0.04f);
  const float from_arch = length(Vec2{plan.y, p.y - 2.5f}) - 0.94f;
  const float thickness = 0.08f + 0.03f * smoothstep(0.16f, 0.12f, from_arch);
  const float wall = slab(from_wall - thickness, std::max(std::abs(p.y - 3.1f) - 0.6f, -from_arch));
  const float cornice = slab(from_wall - 0.22f, std::abs(p.y - 3.72f) - 0.04f);
  return std::min({steps, shaft, collars, wall, cornice});
}

inline float flame(Vec3 p) { return length(p - lantern_centre) - 0.62f; }

/// A hollow ball, cut away but for where a moving gyroid passes through it.
inline float lattice(Vec3 p, float seconds) {
  const float from_shell = std::abs(length(p - lantern_centre) - 0.98f);
  if (from_shell > 0.3f) return from_shell - 0.06f;
  const Vec3 q = (p - lantern_centre) * 6.5f + Vec3{0, 0.7f * seconds, 0};
  const float gyroid =
      std::sin(q.x) * std::cos(q.y) + std::sin(q.y) * std::cos(q.z) + std::sin(q.z) * std::cos(q.x);
  return length(Vec2{from_shell, gyroid * 0.085f}) - 0.06f;
}

struct Pavilion {
  float seconds = 0;
  Weather weather;

  float distance(Vec3 p) const { return std::min({stone(p), lattice(p, seconds), flame(p)}); }

  /// How far a ray goes before it meets a surface. Only a ball around the pavilion is searched.
  float march(const Ray& ray, float limit) const {
    const float nearest = dot(lantern_centre - ray.origin, ray.direction);
    const Vec3 miss = ray.at(nearest) - lantern_centre;
    const float half_chord = std::sqrt(std::max(square(4.4f) - dot(miss, miss), 0.f));
    const float end = std::min(nearest + half_chord, limit);
    float travelled = std::max(nearest - half_chord, 0.f);
    for (int step = 0; step < 96 && travelled < end; ++step) {
      const float clear = distance(ray.at(travelled));
      if (clear < 0.002f) return travelled;
      travelled += clear;
    }
    return far_away;
  }

  /// The way in which the distance grows fastest, from the corners of a small tetrahedron.
  Vec3 normal_at(Vec3 p) const {
    Vec3 sum;
    for (int corner = 0; corner < 4; ++corner) {
      const float x = corner % 2 == 0 ? 1 : -1;
      const float y = corner < 2 ? 1 : -1;
      sum += Vec3{x, y, x * y} * distance(p + Vec3{x, y, x * y} * 0.003f);
    }
    return normalize(sum);
  }

  /// A ray to the sun that only just misses something is at the soft edge of a shadow.
  float sunshine_at(Vec3 p) const {
    float light = 1;
    for (float travelled = 0.05f; travelled < 8 && light > 0.01f;) {
      const float clear = distance(p + weather.to_sun * travelled);
      light = std::min(light, 14 * clear / travelled);
      travelled += std::max(clear, 0.06f);
    }
    return smoothstep(0, 1, light);
  }

  Colour sky(Vec3 direction) const {
    const float height = std::abs(direction.y);
    const float sunward = saturate(dot(direction, weather.to_sun));
    const float halo = 0.004f / (1.012f - sunward) + 0.08f * square(square(sunward));
    const Colour haze = weather.horizon + weather.sun * (0.35f * halo);
    const Colour air = mix(weather.zenith, weather.horizon, std::exp2(-11 * height)) +
                       weather.sun * (0.35f * halo + 4 * smoothstep(0.9997f, 0.9999f, sunward));

    const Vec2 bearing{direction.x, direction.z};
    const float cloud = rough_noise(bearing * (1.3f / (height + 0.09f)) + Vec2{0.03f * seconds, 7});
    const Colour clouded = mix(air, haze * 0.85f, 0.7f * smoothstep(0.48f, 0.8f, cloud));
    const float ridge = 0.16f * rough_noise(bearing * 4.5f + Vec2{3, 5}) - 0.035f;
    const Colour hills =
        mix(haze * 0.42f, weather.zenith * 0.5f + haze * 0.12f, smoothstep(-0.02f, 0.06f, height));
    return mix(hills, clouded, smoothstep(-0.001f, 0.001f, height - ridge));
  }

  Vec3 ripples_at(Vec3 p, float range) const {
    Vec2 tilt;
    Vec2 wave{1.3f, 0.7f};
    for (int n = 0; n < 6; ++n) {
      const float phase = dot(wave, {p.x, p.z}) + seconds * (1 + 0.3f * static_cast<float>(n));
      tilt = tilt + wave * (std::cos(phase + 2 * tilt.x) / length(wave));
      wave = rotate(wave, {-1.05f, 1.02f});
    }
    const float calm = 0.016f / (1 + 0.002f * range * range);
    return normalize({tilt.x * calm, 1, tilt.y * calm});
  }

  /// The light that falls on a surface from the sun, the sky and the lantern.
  Colour light_at(Vec3 p, Vec3 normal) const {
    const float facing = dot(normal, weather.to_sun);
    const float sun = facing > 0 ? facing * sunshine_at(p + normal * 0.02f) : 0;
    const float openness = 0.35f + 0.65f * saturate(distance(p + normal * 0.2f) / 0.2f);
    const Colour ambient =
        mix(weather.horizon * 0.28f, weather.zenith * 1.5f, 0.6f + 0.4f * normal.y);
    const Vec3 inwards = lantern_centre - p;
    const float glow = saturate(dot(normal, normalize(inwards))) / dot(inwards, inwards);
    return weather.sun * sun + (ambient + weather.flame * (0.9f * glow)) * openness;
  }

  /// Follows a ray through its reflections in water, gold and polished stone.
  Colour look(Ray ray) const {
    Colour seen;
    Colour weight{1, 1, 1};
    for (int bounce = 0; bounce < 3 && greatest(weight) > 0.03f; ++bounce) {
      const float to_water = ray.direction.y < 0 ? -ray.origin.y / ray.direction.y : far_away;
      const float to_solid = march(ray, to_water);
      const float range = std::min(to_water, to_solid);
      if (range >= far_away) break;

      const Vec3 p = ray.at(range);
      const bool is_water = to_water < to_solid;
      const Vec3 normal = is_water ? ripples_at(p, range) : normal_at(p);
      const float facing = saturate(-dot(ray.direction, normal));
      const float grazing = square(square(1 - facing));
      if (is_water) {
        seen += weight * weather.zenith * Colour{0.03f, 0.1f, 0.09f};
        weight = weight * mix(0.14f, 0.9f, grazing);
      } else if (flame(p) < 0.01f) {
        return seen + weight * weather.flame * (0.25f + square(facing));
      } else {
        const bool is_gold = lattice(p, seconds) < 0.01f;
        const Colour tint = is_gold ? Colour{1, 0.62f, 0.22f} : Colour{0.62f, 0.57f, 0.52f};
        seen += weight * tint * light_at(p, normal) * (is_gold ? 0.14f : 1);
        weight *= is_gold ? tint * 0.8f : Colour{1, 1, 1} * (0.5f * grazing * saturate(normal.y));
      }
      ray = {p + normal * 0.01f, reflect(ray.direction, normal)};
    }
    return seen + weight * sky(ray.direction);
  }
};

/// The kernel.
inline void march_rays(kiln::Index2D at, Tile tile, Camera camera, Pavilion pavilion,
                       kiln::View2D<Light> samples) {
  samples[at] = Light(pavilion.look(camera.ray(tile.point(at))));
}

}  // namespace gallery::ray_marcher
