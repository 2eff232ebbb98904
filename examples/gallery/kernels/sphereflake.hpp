#pragma once

#include <functional>
#include <kiln/kernel.hpp>

#include "shapes.hpp"
#include "tile.hpp"

namespace gallery::objects {

struct World {
  std::unique_ptr<Shape> shapes;
  Vec3 to_sun = normalize({0.5f, 0.75f, 0.45f});

  Colour trace(const Ray& ray, int bounces) const;

  /// The light that falls on a surface, from the sky and, unless it is in shadow, from the sun.
  Colour light_at(Vec3 point, Vec3 normal) const {
    Hit blocker;
    shapes->intersect({point, to_sun}, blocker);
    const float sun = blocker.material != nullptr ? 0 : saturate(dot(normal, to_sun));
    return Colour{0.1f, 0.14f, 0.22f} * (1.5f + normal.y) + Colour{1.3f, 1.1f, 0.85f} * sun;
  }
};

class Material {
 public:
  virtual ~Material() = default;
  /// What is seen of a surface from the start of `mirrored`, the ray that bounces off it.
  virtual Colour shade(const World& world, const Ray& mirrored, Vec3 normal, int bounces) const = 0;
};

class Paint final : public Material {
 public:
  explicit Paint(std::function<Colour(Vec3)> pattern) : pattern_(std::move(pattern)) {}

  Colour shade(const World& world, const Ray& mirrored, Vec3 normal,
               int /*bounces*/) const override {
    return pattern_(mirrored.origin) * world.light_at(mirrored.origin, normal);
  }

 private:
  std::function<Colour(Vec3)> pattern_;
};

class Metal final : public Material {
 public:
  explicit Metal(Colour tint) : tint_(tint) {}

  Colour shade(const World& world, const Ray& mirrored, Vec3 normal, int bounces) const override {
    if (bounces == 0) return tint_ * 0.15f;
    const float grazing = square(square(1 - saturate(dot(mirrored.direction, normal))));
    return mix(tint_, Colour{1, 1, 1}, grazing) * world.trace(mirrored, bounces - 1);
  }

 private:
  Colour tint_;
};

inline Colour World::trace(const Ray& ray, int bounces) const {
  const Colour haze{0.75f, 0.8f, 0.88f};
  Hit hit;
  shapes->intersect(ray, hit);
  if (hit.material == nullptr) {
    const float glare = smoothstep(0.985f, 0.995f, dot(ray.direction, to_sun));
    return mix(haze, Colour{0.08f, 0.2f, 0.55f}, std::sqrt(saturate(ray.direction.y))) +
           Colour{9, 8, 6} * glare;
  }
  const Ray mirrored{ray.at(hit.distance) + hit.normal * 0.001f,
                     reflect(ray.direction, hit.normal)};
  return mix(hit.material->shade(*this, mirrored, hit.normal, bounces), haze,
             smoothstep(10, 45, hit.distance));
}

/// The kernel. `world` is the very object that the host built, with all that it points to.
inline void trace_objects(kiln::Index2D at, Tile tile, Camera camera, const World& world,
                          kiln::View2D<Light> samples) {
  samples[at] = Light(world.trace(camera.ray(tile.point(at)), 4));
}

}  // namespace gallery::objects
