#pragma once

#include <cstdint>
#include <kiln/presenter.hpp>
#include <vector>

#include "support/backends.hpp"

namespace kiln::testing {

/// What a screen has, without alpha.
struct Picture {
  Index2D extent;
  std::vector<std::uint32_t> colours;

  bool operator==(const Picture&) const = default;
};

inline void PrintTo(const Picture& picture, std::ostream* out) {
  *out << picture.extent.x << " x " << picture.extent.y << ' '
       << ::testing::PrintToString(picture.colours);
}

/// Its words differ in every byte, alpha included.
inline Buffer2D<std::uint32_t> noise(Queue& queue, Index2D extent, std::uint32_t seed = 1,
                                     Layout layout = Layout::row_major) {
  auto image = queue.allocate_for_overwrite<std::uint32_t>(extent, layout);
  queue.launch(extent, [seed, image = image.view()](Index2D pixel) {
    image[pixel] = (seed * 65521 + pixel.y * 8191 + pixel.x) * 2654435761U;
  });
  return image;
}

inline Picture picture_of(Queue& queue, View2D<const std::uint32_t> image) {
  Picture picture{image.extent(), queue.download(image)};
  for (std::uint32_t& colour : picture.colours) colour &= 0xffffff;
  return picture;
}

/// A canvas in a page, and a PNG file on the desktop. It is blank at first.
class TestScreen {
 public:
  TestScreen();
  TestScreen(const TestScreen&) = delete;
  TestScreen& operator=(const TestScreen&) = delete;
  ~TestScreen();

  PresenterOptions options(std::int64_t frames = 1000) const {
    return {.canvas = name, .size = {300, 150}, .png = name, .frames = frames};
  }
  Picture picture() const;

  std::string name;
};

}  // namespace kiln::testing
