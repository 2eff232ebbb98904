#include "backends/webgl/browser/present.hpp"

#include "backends/webgl/session.hpp"
#include "kiln/error.hpp"
#include "support/format.hpp"

// From webgl_present.js.
extern "C" bool kiln_webgl_present(void* canvas, double number, std::uint32_t width,
                                   std::uint32_t height);

namespace kiln::webgl {
namespace {

using runtime::browser::Picture;

/// `place` is the first word, the two strides, and the last row. OpenGL counts rows upwards.
constexpr std::string_view fragments = R"(
uniform usampler2D unit0;
uniform uvec4 place;
uniform uint set_bits;
out vec4 colour;

void main() {
  uvec2 pixel = uvec2(gl_FragCoord.xy);
  uint word = fetch(unit0, place.x + pixel.x * place.y + (place.w - pixel.y) * place.z);
  vec4 straight = vec4(uvec4(word | set_bits) >> uvec4(0, 8, 16, 24) & 255u) / 255.0;
  colour = vec4(straight.rgb * straight.a, straight.a);
}
)";

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own what it uses
Job draw(Session& session, Place from, Picture picture) {
  const auto& [width, height, x_stride, y_stride, set_bits] = picture.layout;
  const auto first = static_cast<std::uint32_t>(from.offset / sizeof(std::uint32_t));
  Shader& shader = session.canvas().use_shader("present", fragments);
  shader.set("place", {first, x_stride, y_stride, height - 1});
  shader.set("set_bits", set_bits);
  from.block->texture->bind(0);
  if (kiln_webgl_present(picture.canvas.get(), picture.number, width, height)) co_return;
  session.check_alive();
  throw OutOfMemory(format("this WebGL device cannot draw {} x {} pixels. Present a smaller image",
                           width, height));
}

}  // namespace

void present(runtime::Engine& engine, const runtime::Memory& memory, std::uint64_t offset,
             const Picture& picture) {
  auto& session = static_cast<Session&>(*engine.packer());
  const Session::Use use(session);
  const Place from(static_cast<const runtime::BlockMemory&>(memory).place(), offset);
  session.submit(draw(session, from, picture));
}

}  // namespace kiln::webgl
