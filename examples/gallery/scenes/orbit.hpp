#pragma once

#include <algorithm>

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

  Camera camera() const {
    const Vec2 rise = on_circle(elevation.value) * distance.value;
    const Vec2 around = on_circle(bearing) * rise.x;
    return Camera::looking(target + Vec3{around.x, rise.y, around.y}, target);
  }
};

}  // namespace gallery
