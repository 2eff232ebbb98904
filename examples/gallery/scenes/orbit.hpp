#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "../kernels/camera.hpp"
#include "scene.hpp"

namespace gallery {

/// A camera that circles a point. A drag turns it, and a zoom brings it nearer.
struct Orbit {
  struct Limited {
    float value;
    float least;
    float most;

    void set(float wanted) { value = std::clamp(wanted, least, most); }
  };

  Vec3 target;
  float bearing;
  Limited elevation;
  Limited distance;

  void steer(const Gesture& gesture) {
    bearing += 1.4f * gesture.drag.x;
    elevation.set(elevation.value - gesture.drag.y);
    distance.set(distance.value / gesture.zoom);
  }

  /// Rounded to keep an address short, by far less than a pixel.
  Viewpoint viewpoint() const {
    return {rounded(within_one_turn(bearing)), rounded(elevation.value), rounded(distance.value)};
  }

  void move_to(const Viewpoint& viewpoint) {
    const auto [around, up, away] = viewpoint;
    require_within("elevation", up, rounded(elevation.least), rounded(elevation.most));
    require_within("distance", away, rounded(distance.least), rounded(distance.most));
    bearing = static_cast<float>(within_one_turn(around));
    elevation.set(static_cast<float>(up));
    distance.set(static_cast<float>(away));
  }

  Camera camera() const {
    const Vec2 rise = on_circle(elevation.value) * distance.value;
    const Vec2 around = on_circle(bearing) * rise.x;
    return Camera::looking(target + Vec3{around.x, rise.y, around.y}, target);
  }

 private:
  static double rounded(double value) { return std::round(value * 1e5) / 1e5; }
  static double within_one_turn(double angle) {
    return std::remainder(angle, 2 * std::numbers::pi);
  }
};

}  // namespace gallery
