// What the path tracer looks at: a gold knot and some balls, on six-sided columns.
#pragma once

#include <vector>

#include "../kernels/path_tracing.hpp"
#include "bvh.hpp"

namespace gallery::path_tracing {

inline constexpr Sky daylight{.to_sun = {-0.64f, 0.6f, 0.48f},
                              .sun = {17, 14, 10.5f},
                              .horizon = {0.58f, 0.58f, 0.62f},
                              .zenith = {0.22f, 0.28f, 0.45f}};

inline constexpr Sky dusk{.to_sun = {0.8f, 0.36f, 0.48f},
                          .sun = {9, 3.6f, 1.4f},
                          .horizon = {0.3f, 0.11f, 0.12f},
                          .zenith = {0.06f, 0.085f, 0.22f}};

class StillLife {
 public:
  static constexpr Vec3 middle{0, 1.15f, 0};

  std::vector<Node> nodes;
  std::vector<Triangle> triangles;
  std::vector<Material> materials;

  StillLife() {
    add_columns();
    add_knot({Finish::metal, {1, 0.6f, 0.19f}, 0.07f});
    add_ball({1.85f, 1.3f}, 0.62f, {Finish::glass, {0.96f, 0.99f, 0.99f}});
    add_ball({-1.85f, 0.87f}, 0.5f, {Finish::paint, {0.75f, 0.04f, 0.02f}});
    add_ball({-1.48f, -1.95f}, 0.68f, {Finish::metal, {0.85f, 0.87f, 0.9f}});
    add_ball({2.2f, -1.3f}, 0.45f, {Finish::paint, {0.02f, 0.12f, 0.6f}});
    add_ball({-0.37f, 1.95f}, 0.27f, {Finish::glass, {0.45f, 0.9f, 0.75f}});
    nodes = build_hierarchy(triangles);
  }

 private:
  struct Vertex {
    Vec3 position;
    Vec3 normal;
  };

  static constexpr float terrace_height = 0.3f;

  int material() const { return static_cast<int>(materials.size()) - 1; }

  void add_triangle(const Vertex& a, const Vertex& b, const Vertex& c) {
    triangles.push_back(
        {a.position, b.position, c.position, a.normal, b.normal, c.normal, material()});
  }

  void add_flat_quad(Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
    const Vec3 normal = normalize(cross(b - a, c - a));
    add_triangle({a, normal}, {b, normal}, {c, normal});
    add_triangle({a, normal}, {c, normal}, {d, normal});
  }

  /// `vertex_at` takes two numbers from 0 to 1.
  void add_surface(int columns, int rows, auto vertex_at) {
    const auto corner = [&](int column, int row) {
      return vertex_at(static_cast<float>(column) / static_cast<float>(columns),
                       static_cast<float>(row) / static_cast<float>(rows));
    };
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) {
        add_triangle(corner(column, row), corner(column + 1, row), corner(column + 1, row + 1));
        add_triangle(corner(column, row), corner(column + 1, row + 1), corner(column, row + 1));
      }
    }
  }

  void add_ball(Vec2 place, float radius, const Material& finish) {
    materials.push_back(finish);
    const Vec3 centre{place.x, terrace_height + radius, place.y};
    add_surface(40, 20, [&](float u, float v) {
      // Short of the poles, where triangles would have no area.
      const Vec2 latitude = on_circle(mix(0.001f, pi - 0.001f, v));
      const Vec2 around = on_circle(2 * pi * u) * latitude.y;
      const Vec3 normal{around.x, latitude.x, around.y};
      return Vertex{centre + normal * radius, normal};
    });
  }

  void add_knot(const Material& finish) {
    materials.push_back(finish);
    const auto spine = [](float angle) {
      const Vec2 wind = on_circle(3 * angle) * 0.4f;
      const Vec2 around = on_circle(2 * angle) * (0.82f + wind.x);
      return Vec3{around.y, terrace_height + 1.2f + around.x, wind.y};
    };
    add_surface(180, 14, [&](float u, float v) {
      const float angle = 2 * pi * u;
      const Vec3 along = normalize(spine(angle + 0.01f) - spine(angle - 0.01f));
      const Vec3 side = normalize(cross(along, {0, 0, 1}));
      const Vec2 turn = on_circle(2 * pi * v);
      const Vec3 normal = side * turn.x + cross(along, side) * turn.y;
      return Vertex{spine(angle) + normal * 0.23f, normal};
    });
  }

  void add_column(Vec2 place, float radius, float height, const Material& finish) {
    materials.push_back(finish);
    const auto corner = [&](int side, float y) {
      const Vec2 point = place + on_circle((static_cast<float>(side) + 0.5f) * pi / 3) * radius;
      return Vec3{point.x, y, point.y};
    };
    const auto top = [&](int side) { return corner(side, height); };
    add_flat_quad(top(3), top(2), top(1), top(0));
    add_flat_quad(top(0), top(5), top(4), top(3));
    for (int side = 0; side < 6; ++side) {
      add_flat_quad(top(side), top(side + 1), corner(side + 1, -1), corner(side, -1));
    }
  }

  /// A level terrace, with rougher ground around it that steps down to a floor.
  void add_columns() {
    constexpr float spacing = 0.74f;
    constexpr Material stone{Finish::paint, {0.62f, 0.6f, 0.57f}, 0.3f};
    constexpr Material slate{Finish::paint, {0.03f, 0.2f, 0.24f}, 0.12f};
    constexpr Material ember{Finish::lamp, {3.4f, 0.6f, 0.07f}};
    Random random(1, 7);
    for (int row = -12; row <= 12; ++row) {
      for (int column = -11; column <= 11; ++column) {
        const Vec2 place{(static_cast<float>(column) + (row % 2 == 0 ? 0 : 0.5f)) * spacing,
                         static_cast<float>(row) * spacing * 0.866f};
        const float distance = length(place);
        if (distance > 7.4f) continue;
        const float wildness = smoothstep(2.7f, 3.8f, distance);
        const float height = terrace_height + wildness * random.between(-0.55f, 0.25f) -
                             0.7f * smoothstep(5, 7.5f, distance);
        const float kind = distance < 2.9f ? 1 : random.uniform();
        const bool glows = kind < 0.13f;
        add_column(place, spacing * 0.55f, glows ? height - 0.08f : height,
                   glows ? ember : (kind < 0.5f ? slate : stone));
      }
    }
    materials.push_back(slate);
    add_flat_quad({-90, -0.8f, -90}, {-90, -0.8f, 90}, {90, -0.8f, 90}, {90, -0.8f, -90});
  }
};

}  // namespace gallery::path_tracing
