// A workload's hand-written fragment shader, in an OpenGL ES context of its own.
#include "../shader.hpp"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>

#include <stdexcept>
#include <string>

namespace bench {
namespace {

constexpr const char* whole_viewport = R"(#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); })";

GLuint compile(const char* fragments) {
  const GLuint program = glCreateProgram();
  for (const auto& [stage, source] :
       {std::pair(GL_VERTEX_SHADER, whole_viewport), std::pair(GL_FRAGMENT_SHADER, fragments)}) {
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
  }
  glLinkProgram(program);
  GLint is_linked = GL_FALSE;
  glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
  if (is_linked == GL_FALSE) throw std::runtime_error("the hand-written GLSL does not compile");
  return program;
}

}  // namespace

const ShaderPeer shader_peer{kiln::Backend::webgl, "GLSL"};

/// The last buffer has two textures, which are alternately read and drawn to.
struct ShaderRun::State {
  const Shader& shader;
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
  EGLContext context = EGL_NO_CONTEXT;
  GLsizei width = shader.glsl.width;
  GLsizei height = static_cast<GLsizei>(shader.buffers.back().size() / 4 / width);
  GLenum format = shader.glsl.has_floats ? GL_RED : GL_RED_INTEGER;
  GLenum type = shader.glsl.has_floats ? GL_FLOAT : GL_INT;
  std::vector<GLuint> textures{};

  void open() {
    constexpr std::array attributes{EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
    context = eglCreateContext(display, EGL_NO_CONFIG_KHR, nullptr, attributes.data());
    eglMakeCurrent(display, nullptr, nullptr, context);
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glViewport(0, 0, width, height);
  }

  void add_texture(Bytes contents) {
    glActiveTexture(GL_TEXTURE0 + textures.size());
    glGenTextures(1, &textures.emplace_back());
    glBindTexture(GL_TEXTURE_2D, textures.back());
    glTexImage2D(GL_TEXTURE_2D, 0, shader.glsl.has_floats ? GL_R32F : GL_R32I, width, height, 0,
                 format, type, contents.data());
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  }
};

ShaderRun::ShaderRun(kiln::Accelerator& /*gpu*/, const Shader& shader) : state_(new State{shader}) {
  state_->open();
  const GLuint program = compile(shader.glsl.source);
  glUseProgram(program);
  glUniform1iv(glGetUniformLocation(program, "parameters"),
               static_cast<GLsizei>(shader.parameters.size()), shader.parameters.data());
  for (GLint unit = 0; const Bytes contents : shader.buffers) {
    state_->add_texture(contents);
    glUniform1i(glGetUniformLocation(program, ("buffer" + std::to_string(unit)).c_str()), unit);
    ++unit;
  }
  state_->add_texture(shader.buffers.back());
  glActiveTexture(GL_TEXTURE0 + shader.buffers.size() - 1);
  wait();
}

ShaderRun::~ShaderRun() { eglDestroyContext(state_->display, state_->context); }

void ShaderRun::launch() {
  if (eglGetCurrentContext() == EGL_NO_CONTEXT) {
    eglMakeCurrent(state_->display, nullptr, nullptr, state_->context);
  }
  GLuint& drawn = state_->textures.back();
  GLuint& read = state_->textures.end()[-2];
  glBindTexture(GL_TEXTURE_2D, read);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, drawn, 0);
  glDrawArrays(GL_TRIANGLES, 0, 3);
  std::swap(drawn, read);
}

void ShaderRun::wait() {
  glFinish();
  eglMakeCurrent(state_->display, nullptr, nullptr, EGL_NO_CONTEXT);
}

bool ShaderRun::check() {
  std::vector<std::byte> output(state_->shader.buffers.back().size());
  glReadPixels(0, 0, state_->width, state_->height, state_->format, state_->type, output.data());
  wait();
  return state_->shader.check(output);
}

}  // namespace bench
