// A canvas keeps its first kind of context for ever. So the page's has a 2D one, each back end
// draws off screen, and the browser moves the picture across without leaving the GPU.
#include <array>
#include <cstdlib>
#include <utility>

#include "kiln/error.hpp"
#include "presenter/screen.hpp"
#include "runtime/browser/picture.hpp"
#include "runtime/copies/copy_end.hpp"
#include "runtime/drivers.hpp"
#include "runtime/memory/buffer_table.hpp"
#include "runtime/regions/copy_plan.hpp"
#include "runtime/streams/stream.hpp"
#include "runtime/tasks/browser/page.hpp"

namespace kiln::presenter {

using runtime::browser::Picture;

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
void kiln_canvas_release(void* canvas);
double kiln_canvas_measure(void* canvas, Index2D* extent);
void kiln_canvas_put(void* canvas, double number, const Picture::Layout* layout, const void* words);
bool kiln_canvas_next_event(void* canvas, PageEvent* event);
double kiln_canvas_request_refresh();
double kiln_canvas_refresh_time(double request);
}

namespace {

using Point = std::shared_ptr<const runtime::Checkpoint>;

Picture::Layout layout_of(const runtime::Extent& extent, const runtime::Strides& strides) {
  const auto word = [](std::int64_t number) { return static_cast<std::uint32_t>(number); };
  return {word(extent[0]), word(extent[1]), word(strides[0]), word(strides[1])};
}

/// The words cross in the order that they have on the device, which makes for the longest runs.
Point show_through_host(runtime::Stream& stream, const runtime::Memory& memory,
                        const detail::Region& image, Picture picture) {
  const runtime::Extent& extent = image.extent.axes;
  const runtime::Strides on_host = runtime::dense_strides(extent, image.stride);
  picture.layout = layout_of(extent, on_host);
  const auto words = stream.device().staging.take(extent[0] * extent[1] * image.element_size);
  return stream.submit_and_record(
      [&](runtime::Queue& queue) {
        runtime::for_each_runs({extent, image.element_size, on_host, image.stride},
                               [&](std::size_t to, std::size_t from, const runtime::Runs& runs) {
                                 queue.read(words.get() + to, memory, image.origin.offset + from,
                                            runs);
                               });
      },
      [words, picture = std::move(picture)] {
        kiln_canvas_put(picture.canvas.get(), picture.number, &picture.layout, words.get());
      });
}

std::shared_ptr<void> attach_to(const std::string& selector, bool takes_input) {
  char* refusal = nullptr;
  if (void* canvas = kiln_canvas_attach(selector.c_str(), takes_input, &refusal)) {
    return {canvas, kiln_canvas_release};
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

  Point show(const detail::StreamHandle& handle, const detail::Region& image) override {
    static double latest_number = 0;
    runtime::Stream& stream = handle.get();
    const auto buffer = runtime::find_buffer(image.origin.handle, stream.device());
    const runtime::EndUse use({stream.shared_from_this(), buffer, image}, Action::Kind::read);
    const Picture picture{canvas_, ++latest_number, layout_of(image.extent.axes, image.stride)};

    const auto draw = runtime::picture_drawer(stream.device().description.backend());
    if (draw == nullptr) return show_through_host(stream, *buffer->memory, image, picture);
    return stream.submit_and_record(
        [&](runtime::Queue& /*queue*/) {
          draw(*stream.device().engine, *buffer->memory, image.origin.offset, picture);
        },
        {});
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
