#include "backends/webgl/browser/capture.hpp"

#include <utility>

#include "backends/webgl/session.hpp"

// From webgl_capture.js.
extern "C" bool kiln_webgl_capture(void* picture, std::uint32_t unit);
extern "C" GLuint kiln_webgl_take_capture(void* picture);

namespace kiln::webgl {
namespace {

/// `place` is the first word, the count of pixels, their width, and the row that the draw starts
/// at.
constexpr std::string_view fragments = R"(
uniform usampler2D unit0;
uniform sampler2D unit1;
uniform uvec4 place;
out uint result;

void main() {
  uint word = (uint(gl_FragCoord.y) + place.w) * row_words + uint(gl_FragCoord.x);
  uint pixel = word - place.x;
  if (pixel >= place.y) {
    result = fetch(unit0, word);
    return;
  }
  uvec4 bytes = uvec4(texelFetch(unit1, ivec2(pixel % place.z, pixel / place.z), 0) * 255.0 + 0.5);
  result = bytes.r | bytes.g << 8u | bytes.b << 16u | bytes.a << 24u;
}
)";

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own what it uses
Job draw(Session& session, Place to, GLuint picture, std::uint32_t width, std::uint32_t count) {
  Canvas& canvas = session.canvas();
  const auto first = static_cast<std::uint32_t>(to.offset / sizeof(std::uint32_t));
  Canvas::Redrawn redrawn =
      canvas.redraw(*to.block->texture, canvas.around({first, first + count}));
  canvas.use_shader("capture", fragments)
      .set("place", {first, count, width, static_cast<std::uint32_t>(redrawn.area.y)});
  canvas.gl.glActiveTexture(GL_TEXTURE1);
  canvas.gl.glBindTexture(GL_TEXTURE_2D, picture);
  to.block->texture->bind(0);
  canvas.fill(redrawn.area_in_spare());
  canvas.commit(to.block->texture, std::move(redrawn));
  canvas.gl.glDeleteTextures(1, &picture);
  co_return;
}

bool capture(runtime::Engine& engine, void* picture) {
  const Session::Use use(static_cast<Session&>(*engine.packer()));
  return kiln_webgl_capture(picture, spare_unit);
}

void store(runtime::Engine& engine, const runtime::Memory& memory, std::uint64_t offset,
           void* picture, std::uint32_t width, std::uint32_t height) {
  auto& session = static_cast<Session&>(*engine.packer());
  const Session::Use use(session);
  const Place to(static_cast<const runtime::BlockMemory&>(memory).place(), offset);
  session.submit(draw(session, to, kiln_webgl_take_capture(picture), width, width * height));
}

}  // namespace

const runtime::PictureReader picture_reader{capture, store};

}  // namespace kiln::webgl
