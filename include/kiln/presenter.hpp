// Showing images: on a canvas in a page, and in a window or PNG files on the desktop.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kiln/kernel/index.hpp"
#include "kiln/kernel/strided_views.hpp"
#include "kiln/queue.hpp"
#include "kiln/task.hpp"

namespace kiln {

struct PresenterOptions {
  /// In a page, a CSS selector. If it is empty, `Module.canvas`, or else the page's first canvas.
  std::string canvas{};
  /// On the desktop, the window's title and first size. PNG files have frames of that size.
  std::string title = "kiln";
  Index2D size{960, 600};
  /// On the desktop, a PNG file to write in place of a window. A run of `#` in its name becomes the
  /// image's number. Unless set, it follows KILN_PNG, and is frame.png where no window can open.
  std::optional<std::string> png{};
  /// How many frames the loop has. Unless set, it follows KILN_FRAMES. Without that, PNG files get
  /// one, and a canvas or window has no limit.
  std::optional<std::int64_t> frames{};
  /// The next frame starts only once the device has fewer images than this left to show.
  int frames_in_flight = 2;
  /// Whether frames report Input. The wheel and touches on a canvas then do not scroll its page.
  bool takes_input = false;
};

/// What the user has done since the previous frame. Lengths are in pixels of the frame's extent.
struct Input {
  struct Point {
    float x = 0;
    float y = 0;
  };

  /// Where the mouse was last, or the middle of the fingers, from the top left corner.
  Point pointer{};
  /// Whether the main button or a finger is down.
  bool is_pressed = false;
  /// How far the pointer has moved while pressed.
  Point drag{};
  /// How many times larger the wheel or a pinch asks the picture to be, about the pointer.
  float zoom = 1;
  /// The keys pressed, with repeats: a character such as "a" or "+", or "ArrowLeft", "ArrowRight",
  /// "ArrowUp", "ArrowDown", "Enter", "Escape" or "Backspace".
  std::vector<std::string> keys{};
};

struct Frame {
  std::int64_t number = 0;  ///< From 0.
  /// The time since the first frame, and since the previous one. PNG files are 1/60 s apart.
  double seconds = 0;
  double delta_seconds = 0;
  /// The size of the canvas or window in the screen's own pixels. It is never empty.
  Index2D extent{};
  /// How many of those make a CSS pixel, or a unit of the window's size.
  double pixel_ratio = 1;
  /// False for PNG files, which nobody is waiting to see.
  bool is_live = true;
  Input input{};
};

/// A place to show images, with the loop that paces them. It belongs to no accelerator, so each
/// image may come from another. Use it on the thread that made it.
///
///     while (const auto frame = co_await presenter.next_frame_async()) {
///       gpu.launch<draw>(image.extent(), image, frame->seconds);
///       presenter.present(gpu, image);
///     }
class Presenter {
 public:
  /// Attaches to the canvas, or opens the window.
  explicit Presenter(const PresenterOptions& options = {});
  Presenter(Presenter&& other) noexcept;
  Presenter& operator=(Presenter&& other) noexcept;
  /// Images already presented are still shown, and a canvas keeps the last.
  ~Presenter();

  /// Moves to another canvas, or to the one that has replaced its own. If that throws
  /// InvalidArgument, it stays where it was. On the desktop it does nothing.
  void attach(const std::string& canvas);

  /// What `Frame::extent` would be now.
  [[nodiscard]] Index2D extent() const;

  /// Shows an image as the queue's work so far leaves it, stretched over the canvas or window. A
  /// word has red in its low byte, then green and blue. Alpha is ignored. In a page this never
  /// waits, and the image is there by the end of the queue's next wait. The desktop waits for it.
  void present(Queue& queue, View2D<const std::uint32_t> image);

  /// Waits until the device has caught up and the screen is ready for more. Gives nothing once the
  /// window is closed or the frames are over. Throws what went wrong in an earlier frame, once.
  [[nodiscard]] std::optional<Frame> next_frame();
  [[nodiscard]] Task<std::optional<Frame>> next_frame_async();

 private:
  class State;

  const std::shared_ptr<State>& state() const;

  std::shared_ptr<State> state_;
};

}  // namespace kiln
