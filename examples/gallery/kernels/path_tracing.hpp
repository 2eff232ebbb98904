// A path tracer for triangles in a bounding volume hierarchy.
#pragma once

#include "camera.hpp"
#include "random.hpp"
#include "vector.hpp"

namespace gallery::path_tracing {

struct Box {
  Vec3 low{1e30f, 1e30f, 1e30f};
  Vec3 high{-1e30f, -1e30f, -1e30f};
};

/// Nodes lie in depth-first order, so a walk needs no stack: a node's first child comes next.
struct Node {
  Box box;
  int skip = 0;       ///< The first node that is not inside this one.
  int triangle = -1;  ///< Only a leaf has one.
};

struct Triangle {
  Vec3 a, b, c;
  Vec3 normal_a, normal_b, normal_c;
  int material = 0;
};

enum class Finish { paint, metal, glass, lamp };

struct Material {
  Finish finish = Finish::paint;
  Colour colour;
  float roughness = 0;
};

/// One struct holds the whole scene. `Span` is kiln::View in a kernel, and std::span on the host.
template <template <class> class Span>
struct World {
  Span<const Node> nodes;
  Span<const Triangle> triangles;
  Span<const Material> materials;
};

struct Sky {
  static constexpr float sun_cosine = 0.975f;  ///< Of the angle from its middle to its rim.

  Vec3 to_sun;
  Colour sun;
  Colour horizon;
  Colour zenith;

  constexpr bool is_sun(Vec3 direction) const { return dot(direction, to_sun) > sun_cosine; }

  constexpr Colour light_from(Vec3 direction) const {
    return is_sun(direction) ? sun : mix(horizon, zenith, smoothstep(0, 0.6f, direction.y));
  }
};

struct Hit {
  float distance = 1e30f;
  int triangle = -1;
  float b = 0;  ///< The weights of two of its corners.
  float c = 0;
};

/// Möller and Trumbore's test. It replaces `hit` if this triangle is nearer.
constexpr void intersect(const Ray& ray, const Triangle& triangle, int index, Hit& hit) {
  const Vec3 ab = triangle.b - triangle.a;
  const Vec3 ac = triangle.c - triangle.a;
  const Vec3 offset = ray.origin - triangle.a;
  const Vec3 p = cross(ray.direction, ac);
  const Vec3 q = cross(offset, ab);
  const float scale = 1 / dot(ab, p);
  const float b = dot(offset, p) * scale;
  const float c = dot(ray.direction, q) * scale;
  const float distance = dot(ac, q) * scale;
  if (b >= 0 && c >= 0 && b + c <= 1 && distance > 1e-3f && distance < hit.distance) {
    hit = {distance, index, b, c};
  }
}

constexpr Hit nearest_hit(const auto& world, const Ray& ray) {
  const Vec3 slowness{1 / ray.direction.x, 1 / ray.direction.y, 1 / ray.direction.z};
  const int node_count = static_cast<int>(world.nodes.size());
  Hit hit;
  for (int at = 0; at < node_count;) {
    const Node node = world.nodes[at];
    const Vec3 low = (node.box.low - ray.origin) * slowness;
    const Vec3 high = (node.box.high - ray.origin) * slowness;
    const float enter = std::max(greatest(min(low, high)), 0.f);
    const float leave = std::min(least(max(low, high)), hit.distance);
    const bool is_crossed = enter <= leave;
    if (is_crossed && node.triangle >= 0) {
      intersect(ray, world.triangles[node.triangle], node.triangle, hit);
    }
    at = is_crossed ? at + 1 : node.skip;
  }
  return hit;
}

/// Where a path goes on to, and how much of the light from there comes back along it.
struct Bounce {
  Vec3 direction;
  Colour weight{1, 1, 1};
};

/// The share of light that glass or varnish mirrors, by Schlick's approximation.
constexpr float reflectance(float cosine) {
  return mix(0.04f, 1.f, square(square(1 - cosine)) * (1 - cosine));
}

/// Matt surfaces send some paths straight for the sun, which few would find by chance.
constexpr Bounce diffuse(Vec3 normal, Colour colour, const Sky& sky, Random& random) {
  const float sunward = dot(normal, sky.to_sun) > 0 ? 0.35f : 0;
  const bool aims = random.uniform() < sunward;
  const Vec3 drawn = random.direction(aims ? Sky::sun_cosine : -1);
  const Vec3 side = normalize(cross(sky.to_sun, {0, 1, 0}));
  const Vec3 aimed = side * drawn.x + cross(side, sky.to_sun) * drawn.y + sky.to_sun * drawn.z;
  const Vec3 direction = aims ? aimed : normalize(normal + drawn * 0.999f);

  const float natural = std::max(dot(direction, normal), 1e-6f) / pi;
  const float solar = sky.is_sun(direction) ? 1 / (2 * pi * (1 - Sky::sun_cosine)) : 0;
  return {direction, colour * (natural / mix(natural, solar, sunward))};
}

constexpr Bounce scatter(Vec3 in, Vec3 outward, const Material& material, const Sky& sky,
                         Random& random) {
  const bool enters = dot(in, outward) < 0;
  const Vec3 normal = enters ? outward : -outward;
  const float cosine = -dot(in, normal);
  const Vec3 mirrored = normalize(reflect(in, normal) + random.direction() * material.roughness);

  if (material.finish == Finish::metal) return {mirrored, material.colour};
  if (random.uniform() < reflectance(cosine)) return {mirrored};
  if (material.finish == Finish::paint) return diffuse(normal, material.colour, sky, random);

  const float ratio = enters ? 1 / 1.5f : 1.5f;
  const float bent = 1 - square(ratio) * (1 - square(cosine));
  if (bent < 0) return {mirrored};
  return {in * ratio + normal * (ratio * cosine - square_root(bent)), material.colour};
}

/// One random estimate of the light that arrives along a ray.
constexpr Colour trace(const auto& world, const Sky& sky, Ray ray, int bounces, Random& random) {
  Colour weight{1, 1, 1};
  for (int bounce = 0; bounce <= bounces; ++bounce) {
    const Hit hit = nearest_hit(world, ray);
    if (hit.triangle < 0) return weight * sky.light_from(ray.direction);

    const Triangle& triangle = world.triangles[hit.triangle];
    const Material material = world.materials[triangle.material];
    if (material.finish == Finish::lamp) return weight * material.colour;

    const Vec3 normal = normalize(triangle.normal_a * (1 - hit.b - hit.c) +
                                  triangle.normal_b * hit.b + triangle.normal_c * hit.c);
    const Bounce next = scatter(ray.direction, normal, material, sky, random);
    weight *= next.weight;
    ray = {ray.at(hit.distance), next.direction};
  }
  return {};
}

}  // namespace gallery::path_tracing
