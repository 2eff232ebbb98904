#include "../kernels/ray_marcher.hpp"

#include <array>

#include "orbit.hpp"
#include "scene.hpp"

namespace gallery::ray_marcher {
namespace {

const std::array<Weather, 3> weathers{{
    {.to_sun = normalize({-0.3f, 0.095f, -0.96f}),
     .sun = {3.6f, 1.45f, 0.4f},
     .horizon = {0.85f, 0.3f, 0.15f},
     .zenith = {0.04f, 0.085f, 0.2f},
     .flame = {6, 1.9f, 0.35f}},
    {.to_sun = normalize({0.75f, 0.62f, -0.1f}),
     .sun = {1.6f, 1.3f, 0.9f},
     .horizon = {0.66f, 0.76f, 0.86f},
     .zenith = {0.08f, 0.2f, 0.48f},
     .flame = {0.1f, 0.8f, 1}},
    {.to_sun = normalize({-0.25f, 0.2f, -0.96f}),
     .sun = {0.2f, 0.28f, 0.45f},
     .horizon = {0.035f, 0.055f, 0.11f},
     .zenith = {0.006f, 0.012f, 0.036f},
     .flame = {7, 2.5f, 0.55f}},
}};

class Lake final : public Scene {
 public:
  Traits traits() const override { return {.passes = 8, .patience = 80, .moves = true}; }
  std::vector<Choice*> choices() override { return {&light_}; }
  std::vector<Listing> listings() const override { return {listing<march_rays>("march_rays")}; }
  std::string caption() const override { return "Up to 96 steps a ray, and two reflections"; }

  void steer(const Gesture& gesture) override { orbit_.steer(gesture); }
  std::optional<Viewpoint> viewpoint() const override { return orbit_.viewpoint(); }
  void move_to(const Viewpoint& viewpoint) override { orbit_.move_to(viewpoint); }

  void advance(float seconds) override {
    seconds_ += seconds;
    orbit_.bearing += 0.07f * seconds;
  }

  void sample(kiln::Accelerator& gpu, const Tile& tile, kiln::View2D<Light> samples) override {
    const Pavilion pavilion{seconds_, weathers[light_.selected]};
    gpu.launch<march_rays>(samples.extent(), tile, orbit_.camera(), pavilion, samples);
  }

 private:
  Choice light_{"light", {"sunset", "noon", "night"}};
  Orbit orbit_{.target = {0, 1.35f, 0},
               .bearing = 0.78f,
               .elevation = {0.03f, -0.04f, 1.3f},
               .distance = {9.8f, 4.6f, 20}};
  float seconds_ = 0;
};

}  // namespace
}  // namespace gallery::ray_marcher

std::unique_ptr<gallery::Scene> gallery::make_ray_marcher() {
  return std::make_unique<ray_marcher::Lake>();
}
