#include "../kernels/path_tracer.hpp"

#include <array>

#include "orbit.hpp"
#include "scene.hpp"
#include "still_life.hpp"

namespace gallery::path_tracing {
namespace {

class Studio final : public Scene {
 public:
  Traits traits() const override { return {.passes = 2048, .patience = 8}; }
  std::vector<Choice*> choices() override { return {&light_, &lens_, &bounces_}; }
  std::vector<Listing> listings() const override { return {listing<trace_paths>("trace_paths")}; }

  std::string caption() const override {
    return std::to_string(model_.triangles.size()) + " triangles in a tree of " +
           std::to_string(model_.nodes.size()) + " boxes";
  }

  void steer(const Gesture& gesture) override { orbit_.steer(gesture); }
  std::optional<Viewpoint> viewpoint() const override { return orbit_.viewpoint(); }
  void move_to(const Viewpoint& viewpoint) override { orbit_.move_to(viewpoint); }

  void load(kiln::Accelerator& gpu) override {
    nodes_ = gpu.upload(model_.nodes);
    triangles_ = gpu.upload(model_.triangles);
    materials_ = gpu.upload(model_.materials);
  }

  void sample(kiln::Accelerator& gpu, const Tile& tile, kiln::View2D<Light> samples) override {
    const World<kiln::View> world{nodes_, triangles_, materials_};
    const float aperture = std::array{0.f, 0.08f, 0.25f}[lens_.selected];
    const int bounces = std::array{1, 3, 8}[bounces_.selected];
    gpu.launch<trace_paths>(samples.extent(), tile, orbit_.camera(), aperture, world,
                            light_.option() == "day" ? daylight : dusk, bounces, samples);
  }

 private:
  Choice light_{"light", {"day", "dusk"}};
  Choice lens_{"lens", {"pinhole", "normal", "wide-open"}, 1};
  Choice bounces_{"bounces", {"1", "3", "8"}, 2};
  Orbit orbit_{.target = StillLife::middle,
               .bearing = 1.3f,
               .elevation = {0.42f, 0.08f, 1.4f},
               .distance = {6.6f, 3.6f, 14}};

  StillLife model_;
  kiln::Buffer<Node> nodes_;
  kiln::Buffer<Triangle> triangles_;
  kiln::Buffer<Material> materials_;
};

}  // namespace
}  // namespace gallery::path_tracing

std::unique_ptr<gallery::Scene> gallery::make_path_tracer() {
  return std::make_unique<path_tracing::Studio>();
}
