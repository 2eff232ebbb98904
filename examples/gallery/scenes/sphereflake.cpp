#include "../kernels/sphereflake.hpp"

#include <array>
#include <optional>

#include "orbit.hpp"
#include "scene.hpp"

namespace gallery::objects {
namespace {

using Finishes = std::array<std::shared_ptr<const Material>, 2>;

/// A sphere with nine smaller flakes on the side that `up` points to.
// NOLINTNEXTLINE(misc-no-recursion)
std::unique_ptr<Shape> make_flake(Ball ball, Vec3 up, int levels, const Finishes& finishes) {
  auto sphere = std::make_unique<Sphere>(ball, finishes[0]);
  if (levels == 0) return sphere;
  auto flake = std::make_unique<Group>(Ball{ball.centre, 2 * ball.radius});
  flake->add(std::move(sphere));
  const Vec3 east = normalize(cross(up, {0.6f, 0.1f, 0.8f}));
  for (int bud = 0; bud < 9; ++bud) {
    const auto place = static_cast<float>(bud);
    const Vec2 rise = on_circle(bud < 6 ? 0 : 0.96f);
    const Vec2 around = on_circle(bud < 6 ? place * pi / 3 : (place + 0.25f) * 2 * pi / 3) * rise.x;
    const Vec3 out = east * around.x + cross(up, east) * around.y + up * rise.y;
    flake->add(make_flake({ball.centre + out * (ball.radius * 4 / 3), ball.radius / 3}, out,
                          levels - 1, {finishes[1], finishes[0]}));
  }
  return flake;
}

std::unique_ptr<Shape> make_shapes(int levels) {
  const auto rings = [](Vec3 point) {
    const float wave = std::sin(2.6f * length(point));
    return mix(Colour{0.05f, 0.1f, 0.13f}, Colour{0.5f, 0.45f, 0.38f},
               smoothstep(-0.1f, 0.1f, wave));
  };
  const Finishes finishes{std::make_shared<Metal>(Colour{0.7f, 0.74f, 0.8f}),
                          std::make_shared<Metal>(Colour{0.95f, 0.55f, 0.18f})};
  auto all = std::make_unique<Group>(Ball{{}, 100});
  all->add(std::make_unique<Floor>(std::make_shared<Paint>(rings)));
  all->add(make_flake({{0, 1, 0}, 1}, {0, 1, 0}, levels, finishes));
  return all;
}

class Sculpture final : public Scene {
 public:
  Traits traits() const override { return {.passes = 16, .patience = 40}; }
  std::vector<Choice*> choices() override { return {&spheres_}; }
  std::vector<Listing> listings() const override {
    return {listing<trace_objects>("trace_objects")};
  }
  std::string caption() const override {
    return std::string(spheres_.option()) + " spheres, each an object that the host made";
  }

  void steer(const Gesture& gesture) override { orbit_.steer(gesture); }
  std::optional<Viewpoint> viewpoint() const override { return orbit_.viewpoint(); }
  void move_to(const Viewpoint& viewpoint) override { orbit_.move_to(viewpoint); }

  void load(kiln::Accelerator& gpu) override {
    world_ = gpu.mirror([] { return World{}; }, {.capacity = 4 << 20});
    built_levels_.reset();
  }

  void sample(kiln::Accelerator& gpu, const Tile& tile, kiln::View2D<Light> samples) override {
    if (const int levels = static_cast<int>(spheres_.selected) + 1; levels != built_levels_) {
      world_.edit([&](World& world) { world.shapes = make_shapes(levels); });
      built_levels_ = levels;
    }
    gpu.launch<trace_objects>(samples.extent(), tile, orbit_.camera(), std::as_const(world_),
                              samples);
  }

 private:
  Choice spheres_{"spheres", {"10", "91", "820", "7381"}, 2};
  Orbit orbit_{.target = {0, 1.25f, 0},
               .bearing = 0.4f,
               .elevation = {0.35f, 0.02f, 1.4f},
               .distance = {6.2f, 2.6f, 14}};

  kiln::Mirror<World> world_;
  std::optional<int> built_levels_;
};

}  // namespace
}  // namespace gallery::objects

std::unique_ptr<gallery::Scene> gallery::make_sphereflake() {
  return std::make_unique<objects::Sculpture>();
}
