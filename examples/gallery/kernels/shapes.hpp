// A scene as a book on object-oriented design would have it. Nothing here knows of kiln or of GPUs.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "camera.hpp"

namespace gallery::objects {

class Material;

struct Hit {
  float distance = 1000;
  Vec3 normal;
  const Material* material = nullptr;
};

class Shape {
 public:
  virtual ~Shape() = default;
  /// Replaces `nearest` if the ray meets this sooner.
  virtual void intersect(const Ray& ray, Hit& nearest) const = 0;
};

struct Ball {
  Vec3 centre;
  float radius;

  /// The distances at which the ray's line enters and leaves. Both are negative if it misses.
  Vec2 crossings(const Ray& ray) const {
    const float closest = dot(centre - ray.origin, ray.direction);
    const Vec3 aside = ray.at(closest) - centre;
    const float inside = square(radius) - dot(aside, aside);
    if (inside < 0) return {-1, -1};
    return {closest - std::sqrt(inside), closest + std::sqrt(inside)};
  }
};

class Sphere final : public Shape {
 public:
  Sphere(Ball ball, std::shared_ptr<const Material> material)
      : ball_(ball), material_(std::move(material)) {}

  void intersect(const Ray& ray, Hit& nearest) const override {
    const float distance = ball_.crossings(ray).x;
    if (distance <= 0 || distance >= nearest.distance) return;
    nearest = {distance, normalize(ray.at(distance) - ball_.centre), material_.get()};
  }

 private:
  Ball ball_;
  std::shared_ptr<const Material> material_;
};

class Floor final : public Shape {
 public:
  explicit Floor(std::shared_ptr<const Material> material) : material_(std::move(material)) {}

  void intersect(const Ray& ray, Hit& nearest) const override {
    if (ray.direction.y >= 0) return;
    const float distance = -ray.origin.y / ray.direction.y;
    if (distance < nearest.distance) nearest = {distance, {0, 1, 0}, material_.get()};
  }

 private:
  std::shared_ptr<const Material> material_;
};

/// Shapes within a ball, which may be groups themselves.
class Group final : public Shape {
 public:
  explicit Group(Ball bounds) : bounds_(bounds) {}
  void add(std::unique_ptr<Shape> part) { parts_.push_back(std::move(part)); }

  void intersect(const Ray& ray, Hit& nearest) const override {
    const auto [enters, leaves] = bounds_.crossings(ray);
    if (leaves <= 0 || enters >= nearest.distance) return;
    for (const std::unique_ptr<Shape>& part : parts_) part->intersect(ray, nearest);
  }

 private:
  Ball bounds_;
  std::vector<std::unique_ptr<Shape>> parts_;
};

}  // namespace gallery::objects
