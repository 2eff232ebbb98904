// Owners of OpenGL's objects. Their context is current whenever they are made, used or destroyed.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backends/webgl/gl.hpp"

namespace kiln::webgl {

struct TextureShape {
  GLenum format = GL_R32UI;
  std::uint32_t width = 1;
  std::uint32_t height = 1;
  std::uint32_t layers = 0;  ///< Of an array.

  bool operator==(const TextureShape&) const = default;
};

/// For making and filling textures. No shader samples it, so that disturbs no draw.
inline constexpr std::uint32_t spare_unit = 31;

class Texture {
 public:
  /// Its contents are unspecified. Throws OutOfMemory.
  Texture(Gl& gl, const TextureShape& its_shape);
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  ~Texture() { gl_.glDeleteTextures(1, &name_); }

  GLuint name() const { return name_; }
  void bind(std::uint32_t unit) const;

  const TextureShape shape;

 private:
  GLenum target() const { return shape.layers > 0 ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_2D; }

  Gl& gl_;
  GLuint name_ = 0;
};

/// Each sampler in it is named for its texture unit, as plan.hpp says.
class Shader {
 public:
  /// With no vertex shader, a draw of three vertices covers the viewport. The driver may compile it
  /// in the background.
  Shader(Gl& gl, std::string_view name, const std::string& fragments,
         const std::string& vertices = "");
  Shader(const Shader&) = delete;
  Shader& operator=(const Shader&) = delete;
  ~Shader();

  /// Whether `use` would have to wait for the driver.
  bool is_compiling() const { return !is_checked_ && gl_.is_linking(program_); }
  /// Throws DeviceError if it did not compile.
  void use();

  /// These need it to be in use, and do nothing if it has no such uniform.
  void set(const char* uniform, std::uint32_t value);
  void set(const char* uniform, const std::array<std::uint32_t, 4>& vector);
  void set_vectors(const char* uniform, std::span<const std::uint32_t> words);

 private:
  void check_and_bind_samplers();
  GLint location(const char* uniform);

  Gl& gl_;
  GLuint program_;
  std::string name_;
  std::array<GLuint, 2> stages_{};
  std::vector<std::uint32_t> units_;  ///< Of its samplers.
  bool is_checked_ = false;
  std::map<std::string_view, GLint> locations_;
};

/// Whether anything is drawn between its start and `end`.
class Query {
 public:
  explicit Query(Gl& gl);
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;
  ~Query() { gl_.glDeleteQueries(1, &name_); }

  void end() const { gl_.glEndQuery(GL_ANY_SAMPLES_PASSED); }
  bool is_answered() const { return get(GL_QUERY_RESULT_AVAILABLE); }
  bool answer() const { return get(GL_QUERY_RESULT); }

 private:
  bool get(GLenum property) const;

  Gl& gl_;
  GLuint name_ = 0;
};

}  // namespace kiln::webgl
