#include "backends/webgl/canvas.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "targets/webgl/kernel_parts.hpp"
#include "support/bits.hpp"

namespace kiln::webgl {
namespace {

constexpr std::size_t most_idle_scratch = 6;

}  // namespace

Canvas::Canvas(Gl& its_gl, const Target& its_target) : gl(its_gl), target(its_target) {
  gl.glGenFramebuffers(1, &framebuffer_);
  gl.glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
  gl.glDisable(GL_DITHER);
  gl.glBlendFunc(GL_ONE, GL_ONE);
}

TextureShape Canvas::shape_for(std::uint64_t words, GLenum format) const {
  const std::uint64_t width = std::min<std::uint64_t>(words, target.row_words);
  return {format, static_cast<std::uint32_t>(width),
          static_cast<std::uint32_t>(divide_rounding_up(words, width))};
}

Rectangle Canvas::around(Span words) const {
  const auto top = static_cast<GLint>(words.first / target.row_words);
  const auto bottom = static_cast<GLint>((words.end - 1) / target.row_words);
  if (top != bottom) return {0, top, static_cast<GLsizei>(target.row_words), bottom - top + 1};
  return {static_cast<GLint>(words.first % target.row_words), top,
          static_cast<GLsizei>(words.end - words.first), 1};
}

Canvas::Scratch Canvas::scratch(const TextureShape& shape) {
  const auto is_idle = [](const Scratch& texture) { return texture.use_count() == 1; };
  const auto found = std::ranges::find_if(scratch_, [&](const Scratch& texture) {
    return is_idle(texture) && texture->shape == shape;
  });
  if (found != scratch_.end()) {
    std::rotate(found, found + 1, scratch_.end());
    return scratch_.back();
  }
  if (std::ranges::count_if(scratch_, is_idle) >= std::ptrdiff_t{most_idle_scratch}) {
    scratch_.erase(std::ranges::find_if(scratch_, is_idle));
  }
  return scratch_.emplace_back(std::make_shared<Texture>(gl, shape));
}

void Canvas::forget_scratch(const TextureShape& shape) {
  std::erase_if(scratch_, [&](const Scratch& texture) {
    return texture->shape.width == shape.width && texture->shape.height <= shape.height &&
           texture->shape.layers == 0;
  });
}

const Texture& Canvas::blank(GLenum format) {
  std::unique_ptr<Texture>& texture = blanks_[format];
  if (!texture) texture = std::make_unique<Texture>(gl, TextureShape{format});
  return *texture;
}

Shader& Canvas::use_shader(const char* name, std::string_view fragments,
                           std::string_view vertices) {
  std::unique_ptr<Shader>& shader = shaders_[name];
  if (!shader) {
    const std::string prelude = glsl::prelude(target.row_words);
    shader = std::make_unique<Shader>(gl, name, prelude + std::string(fragments),
                                      vertices.empty() ? "" : prelude + std::string(vertices));
  }
  shader->use();
  return *shader;
}

void Canvas::attach(const Texture& texture, std::uint32_t first, std::uint32_t count) {
  std::array<GLenum, most_outputs> outputs{};
  for (std::uint32_t index = 0; index < std::max(count, attachments_); ++index) {
    const GLenum point = outputs.at(index) = GL_COLOR_ATTACHMENT0 + index;
    if (index < count && texture.shape.layers > 0) {
      gl.glFramebufferTextureLayer(GL_FRAMEBUFFER, point, texture.name(), 0,
                                   static_cast<GLint>(first + index));
    } else {
      gl.glFramebufferTexture2D(GL_FRAMEBUFFER, point, GL_TEXTURE_2D,
                                index < count ? texture.name() : 0, 0);
    }
  }
  if (std::exchange(attachments_, count) != count) {
    gl.glDrawBuffers(static_cast<GLsizei>(count), outputs.data());
  }
}

void Canvas::fill(const Rectangle& area) {
  gl.glViewport(area.x, area.y, area.width, area.height);
  gl.glDrawArrays(GL_TRIANGLES, 0, 3);
}

Canvas::Redrawn Canvas::redraw(const Texture& texture, Rectangle area) {
  Redrawn redrawn{scratch({GL_R32UI, texture.shape.width, static_cast<std::uint32_t>(area.height)}),
                  area};
  attach(*redrawn.spare);
  return redrawn;
}

void Canvas::commit(Scratch& texture, Redrawn redrawn) {
  const auto& [x, y, width, height] = redrawn.area;
  if (redrawn.spare->shape == texture->shape && std::cmp_equal(width, texture->shape.width)) {
    // All of it is new, so the two change places.
    std::ranges::replace(scratch_, redrawn.spare, texture);
    texture = std::move(redrawn.spare);
    return;
  }
  attach(*redrawn.spare);
  texture->bind(spare_unit);
  gl.glCopyTexSubImage2D(GL_TEXTURE_2D, 0, x, y, x, 0, width, height);
}

}  // namespace kiln::webgl
