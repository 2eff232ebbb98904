#include "kiln/presenter.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "kiln/error.hpp"
#include "os/process.hpp"
#include "presenter/backlog.hpp"
#include "presenter/condition.hpp"
#include "presenter/screen.hpp"
#include "runtime/tasks/blocking.hpp"
#include "runtime/tasks/event_loop.hpp"
#include "support/format.hpp"

namespace kiln {

using presenter::longest_side;

namespace {

void check_extent(Index2D extent, const char* action) {
  if (std::min(extent.x, extent.y) >= 1 && std::max(extent.x, extent.y) <= longest_side) return;
  throw InvalidArgument(format("cannot {} of {} x {}: each side must have 1 to {} pixels", action,
                               extent.x, extent.y, longest_side));
}

std::optional<std::int64_t> frames_from_environment() {
  const auto value = os::environment_variable("KILN_FRAMES");
  if (!value) return {};
  std::int64_t count = 0;
  const char* const end = value->data() + value->size();
  if (std::from_chars(value->data(), end, count).ptr == end && count > 0) return count;
  throw InvalidArgument(format("KILN_FRAMES is '{}': use a number from 1 up", *value));
}

PresenterOptions settled(PresenterOptions options) {
  check_extent(options.size, "have frames");
  if (!options.frames) options.frames = frames_from_environment();
  if (options.frames && *options.frames < 1) {
    throw InvalidArgument(
        format("frames is {}: use 1 or more, or leave it unset", *options.frames));
  }
  if (options.frames_in_flight < 1) {
    throw InvalidArgument(
        format("frames_in_flight is {}: use 1 or more", options.frames_in_flight));
  }
  return options;
}

}  // namespace

class Presenter::State {
 public:
  explicit State(const PresenterOptions& options)
      : screen_(presenter::open_screen(options)),
        frames_(screen_->is_live() ? options.frames : options.frames.value_or(1)),
        frames_in_flight_(options.frames_in_flight) {}

  void attach(const std::string& canvas) {
    screen_->attach(canvas);
    gestures_ = {};
  }

  presenter::Screen::Size size() const {
    auto [extent, pixel_ratio] = screen_->size();
    return {{std::clamp(extent.x, 1, longest_side), std::clamp(extent.y, 1, longest_side)},
            pixel_ratio};
  }

  void present(const detail::StreamHandle& stream, const detail::Region& image) {
    if (auto point = screen_->show(stream, image)) backlog_.add(std::move(point));
  }

  std::optional<Frame> next_frame() {
    backlog_.shrink_to(most_left_behind());
    if (is_over()) return finish();
    request_refresh().wait();
    return begin_frame();
  }

  // NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own what it uses
  static Task<std::optional<Frame>> next_frame_async(std::shared_ptr<State> self) {
    co_await self->backlog_.shrink_to_async(self->most_left_behind());
    if (self->is_over()) co_return self->finish();
    const presenter::Condition refresh = self->request_refresh();
    co_await runtime::Reached{{}, refresh};
    co_return self->begin_frame();
  }

 private:
  bool is_over() const { return next_number_ == frames_; }

  /// The end of the loop waits for every image, so that no error goes unheard.
  std::size_t most_left_behind() const { return is_over() ? 0 : frames_in_flight_ - 1; }

  presenter::Condition request_refresh() {
    screen_->request_refresh();
    return presenter::Condition([this] { return screen_->refresh_time().has_value(); });
  }

  std::optional<Frame> begin_frame() {
    if (!screen_->read_events(gestures_)) frames_ = next_number_;
    if (is_over()) return finish();
    const double now = screen_->refresh_time().value_or(latest_time_);
    if (next_number_ == 0) first_time_ = latest_time_ = now;
    const auto [extent, pixel_ratio] = size();
    return Frame{.number = next_number_++,
                 .seconds = now - first_time_,
                 .delta_seconds = now - std::exchange(latest_time_, now),
                 .extent = extent,
                 .pixel_ratio = pixel_ratio,
                 .is_live = screen_->is_live(),
                 .input = gestures_.take()};
  }

  std::nullopt_t finish() {
    screen_->finish();
    return std::nullopt;
  }

  std::unique_ptr<presenter::Screen> screen_;
  presenter::Backlog backlog_;
  presenter::Gestures gestures_;
  std::optional<std::int64_t> frames_;
  std::size_t frames_in_flight_;
  std::int64_t next_number_ = 0;
  double first_time_ = 0;
  double latest_time_ = 0;
};

Presenter::Presenter(const PresenterOptions& options)
    : state_(std::make_shared<State>(settled(options))) {}
Presenter::Presenter(Presenter&& other) noexcept = default;
Presenter& Presenter::operator=(Presenter&& other) noexcept = default;
Presenter::~Presenter() = default;

const std::shared_ptr<Presenter::State>& Presenter::state() const {
  if (!state_) throw InvalidArgument("this presenter holds nothing: it was moved from");
  return state_;
}

void Presenter::attach(const std::string& canvas) { state()->attach(canvas); }

Index2D Presenter::extent() const { return state()->size().extent; }

void Presenter::present(Queue& queue, View2D<const std::uint32_t> image) {
  check_extent(image.extent(), "present an image");
  state()->present(detail::handle_of(queue), detail::region_of(image));
}

std::optional<Frame> Presenter::next_frame() {
  runtime::require_blocking({"next_frame()", "next_frame_async()"});
  // A share, since a page's callback may destroy the presenter meanwhile.
  return std::shared_ptr(state())->next_frame();
}

Task<std::optional<Frame>> Presenter::next_frame_async() {
  return State::next_frame_async(state());
}

}  // namespace kiln
