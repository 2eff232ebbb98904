#include "../kernels/network.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <kiln/matmul.hpp>
#include <optional>
#include <string>
#include <vector>

#include "scene.hpp"

namespace gallery::network {
namespace {

using kiln::Buffer;
using kiln::Buffer2D;

constexpr std::array widths{32, 48, 48, 3};
constexpr int layers = widths.size() - 1;
constexpr int examples = 256;

/// The numbers in each layer, with a row for each point.
struct Activity : std::array<Buffer2D<float>, widths.size()> {
  Activity() = default;
  Activity(kiln::Accelerator& gpu, int points) {
    for (int layer = 0; layer <= layers; ++layer)
      at(layer) = gpu.allocate<float>(Index2D{widths[layer], points});
  }
};

/// All the weights lie in one buffer, as do their gradients.
constexpr int weights_before(int layer) {
  int count = 0;
  for (int earlier = 0; earlier < layer; ++earlier) count += widths[earlier] * widths[earlier + 1];
  return count;
}

View2D<float> part_for(int layer, Buffer<float>& all) {
  const Index2D extent{widths[layer + 1], widths[layer]};
  return all.view().subview(weights_before(layer), extent.size()).as_2d(extent);
}

class Learner final : public Scene {
 public:
  Traits traits() const override { return {.passes = 4, .patience = 40, .moves = true}; }
  std::vector<Choice*> choices() override { return {&start_}; }
  std::vector<Listing> listings() const override {
    return {listing<show_learning>("show_learning"), listing<improve>("improve")};
  }
  std::string caption() const override {
    return std::to_string(weights_before(layers)) + " weights, after " + std::to_string(steps_) +
           " steps of training";
  }

  void steer(const Gesture& gesture) override {
    const float radius = std::clamp(radius_ / gesture.zoom, least_radius, most_radius);
    const Vec2 centre =
        centre_ + (gesture.pointer - gesture.drag) * radius_ - gesture.pointer * radius;
    centre_ = {std::clamp(centre.x, -reach, reach), std::clamp(centre.y, -reach, reach)};
    radius_ = radius;
  }
  std::optional<Viewpoint> viewpoint() const override {
    return Viewpoint{centre_.x, centre_.y, radius_};
  }
  void move_to(const Viewpoint& viewpoint) override {
    const auto [x, y, radius] = viewpoint;
    require_within("x", x, -reach, reach);
    require_within("y", y, -reach, reach);
    require_within("radius", radius, least_radius, most_radius);
    centre_ = {static_cast<float>(x), static_cast<float>(y)};
    radius_ = static_cast<float>(radius);
  }

  void advance(float /*seconds*/) override { steps_due_ += is_on_gpu_ ? 4 : 2; }

  void load(kiln::Accelerator& gpu) override {
    is_on_gpu_ = gpu.device().properties().kind == kiln::DeviceKind::gpu;
    std::vector<float> weights(weights_before(layers));
    Random random(0, 0);
    for (float& weight : weights) weight = random.between(-0.2f, 0.2f);
    weights_ = gpu.upload(weights);
    gradients_ = gpu.allocate<float>(weights_.size());
    moments_ = gpu.allocate<Moments>(weights_.size());
    errors_ = gpu.allocate<float>(1024);
    batch_ = {gpu, examples};
    blame_ = {gpu, examples};
    grid_ = {gpu, side() * side()};
    gpu.launch<describe_grid>(grid_[0].extent(), side(), grid_[0]);
    started_from_ = start_.selected;
    steps_ = 0;
    steps_due_ = std::array{1, 10, 300}[start_.selected];
  }

  void prepare(kiln::Accelerator& gpu, Index2D /*picture*/) override {
    if (started_from_ != start_.selected) load(gpu);
    if (steps_due_ == 0) return;
    for (; steps_due_ > 0; --steps_due_) train(gpu);
    evaluate(gpu, grid_);
  }

  void sample(kiln::Accelerator& gpu, const Tile& tile, View2D<Light> samples) override {
    const Progress progress{grid_[layers], side(), errors_, steps_};
    gpu.launch<show_learning>(samples.extent(), tile, centre_, radius_, progress, samples);
  }

 private:
  static constexpr float reach = 2, least_radius = 0.125f, most_radius = 2;

  int side() const { return is_on_gpu_ ? 192 : 48; }

  void evaluate(kiln::Accelerator& gpu, Activity& activity) {
    for (int layer = 0; layer + 1 < layers; ++layer) {
      kiln::matmul(gpu, activity[layer], part_for(layer, weights_), activity[layer + 1],
                   Activate{});
    }
    kiln::matmul(gpu, activity[layers - 1], part_for(layers - 1, weights_), activity[layers]);
  }

  void train(kiln::Accelerator& gpu) {
    gpu.launch<describe_examples>(batch_[0].extent(), steps_, batch_[0]);
    evaluate(gpu, batch_);
    View2D<float> errors = batch_[layers];
    gpu.launch<compare>(errors.extent(), steps_, errors);
    note_error(gpu, errors.flat());

    for (int layer = layers - 1; layer >= 0; --layer) {
      kiln::matmul(gpu, batch_[layer].view().transposed(), errors, part_for(layer, gradients_));
      if (layer == 0) break;
      kiln::matmul(gpu, errors, part_for(layer, weights_).transposed(), blame_[layer],
                   Blame{batch_[layer]});
      errors = blame_[layer];
    }
    const float rate = 0.012f / std::sqrt(1 + static_cast<float>(++steps_) / 150);
    gpu.launch<improve>(weights_.size(), rate, gradients_, moments_, weights_);
  }

  /// The sum of squares is a row times a column. It stays on the device, so no step waits.
  void note_error(kiln::Accelerator& gpu, View<float> errors) {
    const View2D<float> row = errors.as_2d({static_cast<int>(errors.size()), 1});
    const View<float> place = errors_.view().subview(steps_ % errors_.size(), 1);
    kiln::matmul(gpu, row, row.transposed(), place.as_2d({1, 1}));
  }

  Choice start_{"start", {"untrained", "10-steps", "300-steps"}};
  Vec2 centre_{};
  float radius_ = 1;
  bool is_on_gpu_ = false;
  std::size_t started_from_ = 0;
  int steps_ = 0, steps_due_ = 0;

  Buffer<float> weights_, gradients_, errors_;
  Buffer<Moments> moments_;
  Activity batch_, blame_, grid_;
};

}  // namespace
}  // namespace gallery::network

std::unique_ptr<gallery::Scene> gallery::make_network() {
  return std::make_unique<network::Learner>();
}
