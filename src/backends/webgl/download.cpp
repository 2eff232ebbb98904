#include "backends/webgl/download.hpp"

#include <algorithm>

namespace kiln::webgl {
namespace {

/// One word a texel is a format that a driver may offer, and four is one that it must.
bool reads_single_words(Gl& gl) {
  GLint format = 0;
  GLint type = 0;
  gl.glGetIntegerv(GL_IMPLEMENTATION_COLOR_READ_FORMAT, &format);
  gl.glGetIntegerv(GL_IMPLEMENTATION_COLOR_READ_TYPE, &type);
  return format == GL_RED_INTEGER && type == GL_UNSIGNED_INT;
}

}  // namespace

Download::Download(Canvas& canvas, const Texture& from, const Rectangle& area) : gl_(canvas.gl) {
  canvas.attach(from);
  const bool has_single_words = from.shape.format == GL_R32UI;
  const bool is_narrow = has_single_words && reads_single_words(gl_);
  const std::uint32_t layers = std::max(from.shape.layers, 1U);
  const std::size_t layer_words =
      static_cast<std::size_t>(area.width) * area.height * (is_narrow ? 1 : 4);
  step_ = has_single_words && !is_narrow ? 4 : 1;
  words_read_ = layer_words * layers;

  gl_.glGenBuffers(1, &buffer_);
  gl_.glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer_);
  gl_.glBufferData(GL_PIXEL_PACK_BUFFER,
                   static_cast<GLsizeiptr>(words_read_ * sizeof(std::uint32_t)), nullptr,
                   GL_STREAM_READ);
  for (std::uint32_t layer = 0; layer < layers; ++layer) {
    if (layer > 0) canvas.attach(from, layer);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is an offset into the buffer
    void* to = reinterpret_cast<void*>(layer * layer_words * sizeof(std::uint32_t));
    gl_.glReadPixels(area.x, area.y, area.width, area.height,
                     is_narrow ? GL_RED_INTEGER : GL_RGBA_INTEGER, GL_UNSIGNED_INT, to);
  }
  gl_.glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
}

std::vector<std::uint32_t> Download::words() const {
  std::vector<std::uint32_t> all(words_read_);
  gl_.glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer_);
  gl_.read_pack_buffer(std::as_writable_bytes(std::span(all)));
  gl_.glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  for (std::size_t word = 0; step_ > 1 && word * step_ < words_read_; ++word) {
    all[word] = all[word * step_];
  }
  all.resize(words_read_ / step_);
  return all;
}

}  // namespace kiln::webgl
