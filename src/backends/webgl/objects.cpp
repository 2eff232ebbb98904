#include "backends/webgl/objects.hpp"

#include <algorithm>

#include "backends/webgl/errors.hpp"
#include "kiln/error.hpp"
#include "support/format.hpp"
#include "targets/webgl/plan.hpp"

namespace kiln::webgl {
namespace {

/// Asking for errors costs a page a round trip to another process.
constexpr std::uint64_t fewest_texels_checked = 1 << 18;

constexpr const char* whole_viewport = R"(#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }
)";

/// Their error must not pass for a texture's OutOfMemory, after which the caller may just try
/// again.
void check_earlier_calls(Gl& gl) {
  const GLenum error = take_error(gl);
  if (error == GL_NO_ERROR || gl.is_lost()) return;
  throw DeviceError(format("the WebGL driver refused some earlier work, with error {:#x}", error));
}

std::string log_of(auto read_log, GLuint object) {
  std::string log(4096, '\0');
  GLsizei length = 0;
  read_log(object, static_cast<GLsizei>(log.size()), &length, log.data());
  log.resize(length);
  return log;
}

}  // namespace

Texture::Texture(Gl& gl, const TextureShape& its_shape) : shape(its_shape), gl_(gl) {
  const auto width = static_cast<GLsizei>(shape.width);
  const auto height = static_cast<GLsizei>(shape.height);
  const bool is_checked = std::uint64_t{shape.width} * shape.height >= fewest_texels_checked;
  if (is_checked) check_earlier_calls(gl);
  gl.glGenTextures(1, &name_);
  bind(spare_unit);
  shape.layers > 0 ? gl.glTexStorage3D(target(), 1, shape.format, width, height,
                                       static_cast<GLsizei>(shape.layers))
                   : gl.glTexStorage2D(target(), 1, shape.format, width, height);
  gl.glTexParameteri(target(), GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  gl.glTexParameteri(target(), GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  // A browser refuses a texture past a limit of its own with other errors than GL_OUT_OF_MEMORY.
  if (!is_checked || take_error(gl) == GL_NO_ERROR || gl.is_lost()) return;
  gl.glDeleteTextures(1, &name_);
  throw OutOfMemory(format("the device has no room for a texture of {} by {}", width, height));
}

void Texture::bind(std::uint32_t unit) const {
  gl_.glActiveTexture(GL_TEXTURE0 + unit);
  gl_.glBindTexture(target(), name_);
}

Shader::Shader(Gl& gl, std::string_view name, const std::string& fragments,
               const std::string& vertices)
    : gl_(gl), program_(gl.glCreateProgram()), name_(name) {
  const auto attach = [&](GLenum stage, const char* source) {
    const GLuint shader = gl.glCreateShader(stage);
    gl.glShaderSource(shader, 1, &source, nullptr);
    gl.glCompileShader(shader);
    gl.glAttachShader(program_, shader);
    return shader;
  };
  stages_ = {attach(GL_VERTEX_SHADER, vertices.empty() ? whole_viewport : vertices.c_str()),
             attach(GL_FRAGMENT_SHADER, fragments.c_str())};
  gl.glLinkProgram(program_);
  for (std::uint32_t unit = 0; unit < spare_unit; ++unit) {
    const std::string declared = sampler_name(unit) + ";";
    if (fragments.find(declared) != std::string::npos ||
        vertices.find(declared) != std::string::npos) {
      units_.push_back(unit);
    }
  }
}

Shader::~Shader() {
  for (const GLuint stage : stages_) gl_.glDeleteShader(stage);
  gl_.glDeleteProgram(program_);
}

void Shader::use() { is_checked_ ? gl_.glUseProgram(program_) : check_and_bind_samplers(); }

void Shader::check_and_bind_samplers() {
  GLint is_linked = GL_FALSE;
  gl_.glGetProgramiv(program_, GL_LINK_STATUS, &is_linked);
  if (is_linked == GL_FALSE) {
    std::string log;
    for (const GLuint stage : stages_) log += log_of(gl_.glGetShaderInfoLog, stage);
    log += log_of(gl_.glGetProgramInfoLog, program_);
    log = log.substr(0, log.find("-- internal assembly text --"));  // NVIDIA's lists the shader.
    throw DeviceError(format("the driver could not compile the GLSL of '{}':\n{}", name_, log));
  }
  is_checked_ = true;
  gl_.glUseProgram(program_);
  for (const std::uint32_t unit : units_) {
    const GLint sampler = gl_.glGetUniformLocation(program_, sampler_name(unit).c_str());
    if (sampler >= 0) gl_.glUniform1i(sampler, static_cast<GLint>(unit));
  }
}

GLint Shader::location(const char* uniform) {
  const auto [entry, is_new] = locations_.try_emplace(uniform);
  if (is_new) entry->second = gl_.glGetUniformLocation(program_, uniform);
  return entry->second;
}

void Shader::set(const char* uniform, std::uint32_t value) {
  if (const GLint found = location(uniform); found >= 0) gl_.glUniform1ui(found, value);
}

void Shader::set(const char* uniform, const std::array<std::uint32_t, 4>& vector) {
  set_vectors(uniform, vector);
}

void Shader::set_vectors(const char* uniform, std::span<const std::uint32_t> words) {
  const GLint found = location(uniform);
  if (found >= 0) gl_.glUniform4uiv(found, static_cast<GLsizei>(words.size() / 4), words.data());
}

Query::Query(Gl& gl) : gl_(gl) {
  gl.glGenQueries(1, &name_);
  gl.glBeginQuery(GL_ANY_SAMPLES_PASSED, name_);
}

bool Query::get(GLenum property) const {
  GLuint value = 0;
  gl_.glGetQueryObjectuiv(name_, property, &value);
  return value != 0;
}

}  // namespace kiln::webgl
