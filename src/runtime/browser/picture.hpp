#pragma once

#include <cstdint>
#include <memory>

namespace kiln::runtime::browser {

/// An image of RGBA words on its way to one of the page's canvases.
struct Picture {
  /// As canvas.js reads it.
  struct Layout {
    std::uint32_t width;
    std::uint32_t height;
    std::uint32_t x_stride;  ///< In words.
    std::uint32_t y_stride;
  };

  std::shared_ptr<void> canvas;  ///< Its value is a key of `kilnCanvases.attached`.
  double number;  ///< Two devices may finish out of order, and a canvas shows only later numbers.
  Layout layout;
};

}  // namespace kiln::runtime::browser
