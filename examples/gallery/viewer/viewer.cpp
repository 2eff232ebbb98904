#include "viewer.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>
#include <string>
#include <utility>

namespace gallery {
namespace {

constexpr double most_pixels = 3840 * 2160;
constexpr int most_passes_in_a_frame = 16;

Gesture gesture_of(const kiln::Frame& frame) {
  const Tile screen{frame.extent, {}};
  const kiln::Input& input = frame.input;
  const auto upright = [&](kiln::Input::Point p) { return Vec2{p.x, -p.y} * screen.pixel_size(); };
  return {screen.point({}) + upright(input.pointer), upright(input.drag), input.zoom};
}

std::optional<Gesture> gesture_of(const std::string& key) {
  constexpr float step = 0.1f;
  if (key == "ArrowLeft") return Gesture{.drag = {step, 0}};
  if (key == "ArrowRight") return Gesture{.drag = {-step, 0}};
  if (key == "ArrowUp") return Gesture{.drag = {0, -step}};
  if (key == "ArrowDown") return Gesture{.drag = {0, step}};
  if (key == "+" || key == "=") return Gesture{.zoom = 1.25f};
  if (key == "-") return Gesture{.zoom = 0.8f};
  return std::nullopt;
}

}  // namespace

int positive(std::string_view name, std::string_view text) {
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc{} && end == text.data() + text.size() && number > 0) return number;
  throw std::invalid_argument(std::string(name) + " needs a whole number above 0, not '" +
                              std::string(text) + "'");
}

std::vector<Choice*> Viewer::choices() {
  std::vector<Choice*> all = scene_->choices();
  if (scene_->traits().moves) all.push_back(&motion_);
  all.push_back(&detail_);
  return all;
}

bool Viewer::has_setting(std::string_view name) {
  return name == "samples" || name == "view" ||
         std::ranges::count(choices(), name, &Choice::name) > 0;
}

void Viewer::set(std::string_view name, std::string_view option) {
  if (name == "samples") {
    passes_ = positive(name, option);
  } else if (name == "view") {
    scene_->move_to(read_viewpoint(option));
    note_viewpoint();
  } else {
    choose(choices(), name, option);
  }
  begin_again();
}

kiln::Task<> Viewer::open(const kiln::Context& context, std::optional<kiln::Backend> backend) {
  close();
  double_mode_ = scene_->double_mode();
  const kiln::AcceleratorOptions options = options_for(*scene_);
  kiln::Task<kiln::Accelerator> opening = backend
                                              ? context.create_accelerator_async(*backend, options)
                                              : context.create_accelerator_async(options);
  kiln::Accelerator gpu = co_await opening;
  scene_->load(gpu);
  gpu_ = std::move(gpu);
}

void Viewer::close() {
  gpu_.reset();
  film_ = {};
  budget_ = {};
  begin_again();
}

kiln::Task<std::optional<Progress>> Viewer::draw(kiln::Presenter& presenter,
                                                 const kiln::Frame& frame) {
  follow(frame);
  if (!gpu_ || stage_ == Stage::finished) co_return std::nullopt;

  const Stopwatch stopwatch;
  const bool is_sketch = frame.is_live && stage_ == Stage::sketching;
  const std::int64_t samples = is_sketch ? sketch() : (frame.is_live ? refine() : finish());
  if (!is_sketch && film_.whole_passes() >= passes()) stage_ = Stage::finished;
  std::vector<Listing> listings = scene_->listings();  // Before `set` can change them.
  co_await gpu_->synchronize_async();
  const double seconds = stopwatch.seconds();
  presenter.present(*gpu_, film_.image());

  // Tiles differ too much to learn from, so the budget must be settled before refining starts. The
  // pause bridges the gaps between the clicks of a wheel.
  if (is_sketch) {
    const bool is_settled = budget_.learn(samples, seconds) || sketches_ > 16;
    if (is_settled && sketches_ > 1 && since_change_.seconds() > 0.12) stage_ = Stage::settled;
  }
  co_return Progress{seconds,
                     samples,
                     film_.extent(),
                     film_.passes(),
                     stage_ == Stage::finished,
                     std::move(listings)};
}

void Viewer::follow(const kiln::Frame& frame) {
  const auto steer = [&](const Gesture& gesture) {
    if (gesture.zoom == 1 && dot(gesture.drag, gesture.drag) == 0) return;
    scene_->steer(gesture);
    note_viewpoint();
    begin_again();
  };
  steer(gesture_of(frame));
  for (const std::string& key : frame.input.keys) steer(gesture_of(key).value_or(Gesture{}));

  const bool plays = scene_->traits().moves && motion_.option() == "playing";
  if (plays) scene_->advance(static_cast<float>(std::min(frame.delta_seconds, 0.25)));
  if (!plays) note_viewpoint();
  if (plays || frame.extent != screen_ || !frame.is_live) begin_again();
  screen_ = frame.extent;
}

void Viewer::note_viewpoint() {
  viewpoint_ = scene_->viewpoint();
  if (viewpoint_ == first_viewpoint_) viewpoint_.reset();
}

void Viewer::begin_again() {
  stage_ = Stage::sketching;
  sketches_ = 0;
  since_change_ = {};
}

void Viewer::start_picture(kiln::Index2D extent, bool keeps_image) {
  film_.start(*gpu_, extent, keeps_image);
  scene_->prepare(*gpu_, extent);
}

std::int64_t Viewer::sketch() {
  ++sketches_;
  budget_.expect_cost(scene_->cost());
  const auto budget = static_cast<double>(budget_.samples());
  const kiln::Index2D fitting = extent_within(budget);
  // A new size means new buffers and a shimmer, so a near miss keeps the old.
  const double miss =
      static_cast<double>(film_.extent().size()) / static_cast<double>(fitting.size());
  const bool keeps_size =
      miss > 0.8 && miss < 1.2 && fitting != screen_ && sketched_for_ == screen_;
  start_picture(keeps_size ? film_.extent() : fitting);
  sketched_for_ = screen_;

  const std::int64_t pixels = film_.extent().size();
  const auto affordable = static_cast<int>(budget_.samples() / pixels);
  const int count = std::clamp(affordable, 1, std::min(passes(), most_passes_in_a_frame));
  return film_.expose(*gpu_, *scene_, count * pixels, count);
}

std::int64_t Viewer::refine() {
  // A sketch that is large enough already is simply carried on.
  if (std::exchange(stage_, Stage::refining) == Stage::settled &&
      final_extent() != film_.extent()) {
    start_picture(final_extent(), true);
  }
  return film_.expose(*gpu_, *scene_, budget_.samples(), passes());
}

std::int64_t Viewer::finish() {
  start_picture(screen_);
  return film_.expose(*gpu_, *scene_, screen_.size() * passes(), passes());
}

/// The screen's shape, with at most that many pixels.
kiln::Index2D Viewer::extent_within(double pixels) const {
  const auto room = static_cast<double>(gpu_->device().properties().memory_bytes) / sizeof(Colour);
  const double share = std::min({pixels, room, most_pixels}) / static_cast<double>(screen_.size());
  const double scale = std::min(std::sqrt(share), 1.0);
  const auto scaled = [&](int side) { return std::max(static_cast<int>(side * scale), 1); };
  return {scaled(screen_.x), scaled(screen_.y)};
}

kiln::Index2D Viewer::final_extent() const {
  const auto affordable = static_cast<double>(budget_.samples() * scene_->traits().patience);
  return extent_within(detail_.option() == "full" ? most_pixels : affordable);
}

}  // namespace gallery
