#pragma once

#include <cstdint>

#include "vector.hpp"

namespace gallery {

/// A small permuted congruential generator. It is all integers, so every device draws the same.
/// kiln::Random would do, except that the path tracer must also compile without kiln.
class Random {
 public:
  /// Each pair of numbers starts a sequence of its own.
  constexpr Random(std::uint32_t stream, std::uint32_t seed) : state_(stream) {
    state_ = bits() + seed * 0x9e3779b9u;
    state_ = bits();
  }

  constexpr std::uint32_t bits() {
    state_ = state_ * 747796405u + 2891336453u;
    const std::uint32_t word = ((state_ >> ((state_ >> 28) + 4)) ^ state_) * 277803737u;
    return (word >> 22) ^ word;
  }

  /// From 0 up to 1.
  constexpr float uniform() { return static_cast<float>(bits() >> 8) * 0x1p-24f; }
  constexpr float between(float low, float high) { return mix(low, high, uniform()); }

  constexpr Vec2 in_disc() {
    const float radius = square_root(uniform());
    return on_circle(between(-pi, pi)) * radius;
  }

  /// A direction whose cosine with the z axis is at least `lowest`.
  constexpr Vec3 direction(float lowest = -1) {
    const float z = between(lowest, 1);
    const Vec2 around = on_circle(between(-pi, pi)) * square_root(1 - z * z);
    return {around.x, around.y, z};
  }

 private:
  std::uint32_t state_;
};

}  // namespace gallery
