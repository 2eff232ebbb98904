// Where a presenter's images go. browser/ has the canvas, and native/ the window and PNG files.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "kiln/presenter.hpp"
#include "presenter/gestures.hpp"
#include "runtime/streams/checkpoint.hpp"

namespace kiln::presenter {

/// The longest side of an image. It is the most that WebGPU promises for a texture.
inline constexpr std::int32_t longest_side = 8192;

class Screen {
 public:
  struct Size {
    Index2D extent;
    double pixel_ratio = 1;
  };

  virtual ~Screen() = default;

  virtual void attach(const std::string& /*canvas*/) {}
  virtual Size size() const = 0;
  virtual bool is_live() const { return true; }

  /// The image is of words, and is neither empty nor too large. Gives the point at which it will
  /// have been shown, or null if it has been.
  virtual std::shared_ptr<const runtime::Checkpoint> show(const detail::StreamHandle& stream,
                                                          const detail::Region& image) = 0;
  /// The loop is over.
  virtual void finish() {}

  virtual void request_refresh() = 0;
  /// In seconds, once the refresh that was requested has come.
  virtual std::optional<double> refresh_time() const = 0;

  /// Tells what the user has done since the last call. Returns false if the screen was closed.
  virtual bool read_events(Gestures& /*gestures*/) { return true; }
};

std::unique_ptr<Screen> open_screen(const PresenterOptions& options);

/// Runs no task meanwhile.
void block_until(const std::function<bool()>& is_done);

}  // namespace kiln::presenter
