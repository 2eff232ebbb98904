#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "backends/webgl/objects.hpp"
#include "targets/webgl/target.hpp"

namespace kiln::webgl {

/// Some of a texture's texels, in the order of their words.
struct Span {
  std::uint64_t first;
  std::uint64_t end;
};

struct Rectangle {
  GLint x;
  GLint y;
  GLsizei width;
  GLsizei height;
};

/// Drawing into textures, and the textures and shaders that are kept for reuse. The context is
/// current for all of this.
class Canvas {
 public:
  using Scratch = std::shared_ptr<Texture>;

  Canvas(Gl& its_gl, const Target& its_target);
  Canvas(const Canvas&) = delete;
  Canvas& operator=(const Canvas&) = delete;
  ~Canvas() { gl.glDeleteFramebuffers(1, &framebuffer_); }

  /// For that many words.
  TextureShape shape_for(std::uint64_t words, GLenum format = GL_R32UI) const;
  /// The whole rows that a span of a buffer's words is in, or just the span if it is within one.
  Rectangle around(Span words) const;

  /// It is free for the next caller once the last copy of the pointer goes.
  Scratch scratch(const TextureShape& shape);
  void forget_scratch(const TextureShape& shape);
  /// For a sampler that a draw does not use.
  const Texture& blank(GLenum format = GL_R32UI);

  /// One of kiln's own, compiled when it is first asked for. The sources lack their prelude.
  Shader& use_shader(const char* name, std::string_view fragments, std::string_view vertices = "");

  /// Makes it what is drawn to and read from. Of an array, that is `count` layers from `first`.
  void attach(const Texture& texture, std::uint32_t first = 0, std::uint32_t count = 1);
  /// Runs the fragment shader in use for each pixel there.
  void fill(const Rectangle& area);

  /// A draw may not read what it writes. So `redraw` attaches a spare texture in place of an area
  /// of another, whose first row is the spare's row 0, and `commit` puts the result in place.
  struct Redrawn {
    Scratch spare;
    Rectangle area;

    Rectangle area_in_spare() const { return {area.x, 0, area.width, area.height}; }
  };
  Redrawn redraw(const Texture& texture, Rectangle area);
  void commit(Scratch& texture, Redrawn redrawn);

  Gl& gl;
  const Target target;

 private:
  GLuint framebuffer_ = 0;
  std::vector<Scratch> scratch_;  ///< The most recently used comes last.
  std::map<GLenum, std::unique_ptr<Texture>> blanks_;
  std::map<std::string_view, std::unique_ptr<Shader>> shaders_;
  std::uint32_t attachments_ = 1;
};

}  // namespace kiln::webgl
