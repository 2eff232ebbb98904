#pragma once

#include <cstdint>
#include <vector>

#include "backends/webgl/canvas.hpp"

namespace kiln::webgl {

/// An area of a texture of integers, in each of its layers, on its way to the host.
class Download {
 public:
  Download(Canvas& canvas, const Texture& from, const Rectangle& area);
  Download(const Download&) = delete;
  Download& operator=(const Download&) = delete;
  ~Download() { gl_.glDeleteBuffers(1, &buffer_); }

  /// Row by row, and layer by layer. It blocks unless the device has caught up.
  std::vector<std::uint32_t> words() const;

 private:
  Gl& gl_;
  GLuint buffer_ = 0;
  std::size_t words_read_ = 0;
  std::size_t step_ = 1;  ///< From one word of the texture's to the next, among those.
};

}  // namespace kiln::webgl
