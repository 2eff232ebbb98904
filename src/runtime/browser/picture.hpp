#pragma once

#include <cstdint>
#include <memory>

namespace kiln::runtime::browser {

/// An image of RGBA words on its way to one of the page's canvases.
struct Picture {
  /// As surface.js reads it.
  struct Layout {
    std::uint32_t width;
    std::uint32_t height;
    std::uint32_t x_stride;  ///< In words.
    std::uint32_t y_stride;
    std::uint32_t set_bits;  ///< In each word: those of its alpha, if that is to be ignored.
  };

  std::shared_ptr<void> canvas;  ///< Its value is a key of `kilnCanvases.attached`.
  double number;  ///< Two devices may finish out of order, and a canvas shows only later numbers.
  Layout layout;
};

}  // namespace kiln::runtime::browser
