// Points, directions and colours. Nothing here knows of kiln or of GPUs.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

namespace gallery {

inline constexpr float pi = std::numbers::pi_v<float>;

struct Vec2 {
  float x = 0;
  float y = 0;
};

struct Vec3 {
  float x = 0;
  float y = 0;
  float z = 0;
};

/// Red, green and blue light, where 1 is about white.
using Colour = Vec3;

constexpr Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
constexpr Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
constexpr Vec2 operator*(Vec2 a, float k) { return {a.x * k, a.y * k}; }
constexpr float dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }

constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
constexpr Vec3 operator*(Vec3 a, Vec3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
constexpr Vec3 operator*(Vec3 a, float k) { return {a.x * k, a.y * k, a.z * k}; }
constexpr Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
constexpr Vec3& operator+=(Vec3& a, Vec3 b) { return a = a + b; }
constexpr Vec3& operator*=(Vec3& a, Vec3 b) { return a = a * b; }
constexpr float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

constexpr Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

constexpr Vec3 min(Vec3 a, Vec3 b) {
  return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)};
}

constexpr Vec3 max(Vec3 a, Vec3 b) {
  return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)};
}

constexpr float least(Vec3 a) { return std::min(std::min(a.x, a.y), a.z); }
constexpr float greatest(Vec3 a) { return std::max(std::max(a.x, a.y), a.z); }

// Only a template can be constexpr and call <cmath>. kiln needs no constexpr, but with it nvcc
// takes the path tracer too, for the benchmarks.
constexpr float square_root(auto x) { return std::sqrt(x); }
constexpr Vec2 on_circle(auto angle) { return {std::cos(angle), std::sin(angle)}; }

constexpr float length(auto vector) { return square_root(dot(vector, vector)); }
constexpr Vec3 normalize(Vec3 a) { return a * (1 / length(a)); }
constexpr Vec3 reflect(Vec3 in, Vec3 normal) { return in - normal * (2 * dot(in, normal)); }

/// Turns `a` by the angle of a point on the unit circle.
constexpr Vec2 rotate(Vec2 a, Vec2 turn) {
  return {a.x * turn.x - a.y * turn.y, a.x * turn.y + a.y * turn.x};
}

constexpr auto mix(auto a, auto b, float t) { return a + (b - a) * t; }
constexpr float saturate(float x) { return std::clamp(x, 0.f, 1.f); }
constexpr float square(float x) { return x * x; }

constexpr float smoothstep(float from, float to, float x) {
  const float t = saturate((x - from) / (to - from));
  return t * t * (3 - 2 * t);
}

}  // namespace gallery
