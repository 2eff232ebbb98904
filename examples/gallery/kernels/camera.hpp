#pragma once

#include "vector.hpp"

namespace gallery {

struct Ray {
  Vec3 origin;
  Vec3 direction;  ///< Of length 1.

  constexpr Vec3 at(float distance) const { return origin + direction * distance; }
};

/// A point of the picture has y upwards, and runs from -1 to 1 along the shorter side.
struct Camera {
  static constexpr float focal_length = 2.6f;

  Vec3 eye;
  Vec3 right;
  Vec3 up;
  Vec3 forward;
  float focus = 1;  ///< The distance at which things are sharp.

  static constexpr Camera looking(Vec3 from, Vec3 at) {
    const Vec3 ahead = normalize(at - from);
    const Vec3 side = normalize(cross(ahead, {0, 1, 0}));
    return {from, side, cross(side, ahead), ahead, length(at - from)};
  }

  /// The ray to a point of the picture, from a point of the lens.
  constexpr Ray ray(Vec2 point, Vec2 lens = {}) const {
    const Vec2 aside = point * (focus / focal_length) - lens;
    return {eye + right * lens.x + up * lens.y,
            normalize(forward * focus + right * aside.x + up * aside.y)};
  }

  /// Where something appears in the picture, and as z its depth.
  constexpr Vec3 project(Vec3 position) const {
    const Vec3 offset = position - eye;
    const float depth = dot(offset, forward);
    const float scale = focal_length / depth;
    return {dot(offset, right) * scale, dot(offset, up) * scale, depth};
  }
};

}  // namespace gallery
