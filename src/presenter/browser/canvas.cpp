// A presenter's screen in a page.
#include <array>
#include <cstdlib>
#include <utility>

#include "kiln/error.hpp"
#include "presenter/browser/pictures.hpp"
#include "presenter/screen.hpp"
#include "runtime/tasks/browser/page.hpp"

namespace kiln::presenter {

struct PageEvent {
  enum class Kind : std::uint32_t { press, move, release, wheel, key };

  Kind kind;
  std::int32_t pointer;
  Input::Point place;
  float notches;
  std::array<char, 16> key;
};

extern "C" {
// canvas.js documents these.
void* kiln_canvas_attach(const char* selector, bool takes_input, char** refusal);
void kiln_canvas_stop_listening(void* canvas);
double kiln_canvas_measure(void* canvas, Index2D* extent);
bool kiln_canvas_next_event(void* canvas, PageEvent* event);
double kiln_canvas_request_refresh();
double kiln_canvas_refresh_time(double request);
}

namespace {

std::shared_ptr<void> attach_to(const std::string& selector, bool takes_input) {
  char* refusal = nullptr;
  if (void* canvas = kiln_canvas_attach(selector.c_str(), takes_input, &refusal)) {
    return own_surface(canvas);
  }
  const std::unique_ptr<char, decltype(&std::free)> owner(refusal, std::free);
  throw InvalidArgument(refusal);
}

void tell(Gestures& gestures, const PageEvent& event) {
  switch (event.kind) {
    case PageEvent::Kind::press: return gestures.press(event.pointer, event.place);
    case PageEvent::Kind::move: return gestures.move(event.pointer, event.place);
    case PageEvent::Kind::release: return gestures.release(event.pointer);
    case PageEvent::Kind::key: return gestures.type(event.key.data());
    case PageEvent::Kind::wheel:
      gestures.move(event.pointer, event.place);
      return gestures.turn_wheel(event.notches);
  }
}

class Canvas final : public Screen {
 public:
  explicit Canvas(const PresenterOptions& options)
      : takes_input_(options.takes_input), canvas_(attach_to(options.canvas, takes_input_)) {}
  Canvas(const Canvas&) = delete;
  Canvas& operator=(const Canvas&) = delete;
  ~Canvas() override { kiln_canvas_stop_listening(canvas_.get()); }

  void attach(const std::string& selector) override {
    kiln_canvas_stop_listening(std::exchange(canvas_, attach_to(selector, takes_input_)).get());
  }

  Size size() const override {
    Size size;
    size.pixel_ratio = kiln_canvas_measure(canvas_.get(), &size.extent);
    return size;
  }

  std::shared_ptr<const runtime::Checkpoint> show(const detail::StreamHandle& handle,
                                                  const detail::Region& image) override {
    return presenter::show(handle, image, canvas_, /*has_alpha=*/false);
  }

  void request_refresh() override { request_ = kiln_canvas_request_refresh(); }

  std::optional<double> refresh_time() const override {
    const double seconds = kiln_canvas_refresh_time(request_);
    return seconds < 0 ? std::nullopt : std::optional(seconds);
  }

  bool read_events(Gestures& gestures) override {
    for (PageEvent event{}; kiln_canvas_next_event(canvas_.get(), &event);) tell(gestures, event);
    return true;
  }

 private:
  bool takes_input_;
  std::shared_ptr<void> canvas_;  ///< Pictures on their way share it.
  double request_ = 0;
};

}  // namespace

std::unique_ptr<Screen> open_screen(const PresenterOptions& options) {
  return std::make_unique<Canvas>(options);
}

void block_until(const std::function<bool()>& is_done) { runtime::browser::block_until(is_done); }

}  // namespace kiln::presenter
