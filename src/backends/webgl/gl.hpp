// The part of OpenGL ES 3.0 that kiln calls, and what differs between the desktop and a page.
#pragma once

#include <GLES3/gl3.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>

namespace kiln::webgl {

// clang-format off
#define KILN_GL_FUNCTIONS(X)                                                                       \
  X(glGetError) X(glGetIntegerv) X(glFlush) X(glEnable) X(glDisable) X(glViewport)                 \
  X(glColorMask) X(glBlendEquation) X(glBlendFunc) X(glDrawArrays)                                 \
  X(glGenTextures) X(glDeleteTextures) X(glActiveTexture) X(glBindTexture) X(glTexParameteri)      \
  X(glTexStorage2D) X(glTexStorage3D) X(glTexSubImage2D) X(glCopyTexSubImage2D)                    \
  X(glCopyTexSubImage3D)                                                                           \
  X(glGenFramebuffers) X(glDeleteFramebuffers) X(glBindFramebuffer) X(glFramebufferTexture2D)      \
  X(glFramebufferTextureLayer) X(glDrawBuffers) X(glReadPixels) X(glCheckFramebufferStatus)        \
  X(glGenBuffers) X(glDeleteBuffers) X(glBindBuffer) X(glBufferData)                               \
  X(glCreateShader) X(glShaderSource) X(glCompileShader) X(glGetShaderInfoLog) X(glDeleteShader)   \
  X(glCreateProgram) X(glAttachShader) X(glLinkProgram) X(glGetProgramiv) X(glGetProgramInfoLog)   \
  X(glUseProgram) X(glDeleteProgram) X(glGetUniformLocation) X(glUniform1i) X(glUniform1ui)        \
  X(glUniform4uiv)                                                                                 \
  X(glGenQueries) X(glDeleteQueries) X(glBeginQuery) X(glEndQuery) X(glGetQueryObjectuiv)          \
  X(glFenceSync) X(glClientWaitSync) X(glDeleteSync)
// clang-format on

/// A context of kiln's own. One thread uses it at a time.
class Gl {
 public:
  virtual ~Gl() = default;

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name
#define KILN_DECLARE(name) decltype(&::name) name = nullptr;
  KILN_GL_FUNCTIONS(KILN_DECLARE)
#undef KILN_DECLARE

  /// Makes it current, and gives the thread back whichever was current before.
  virtual void enter() = 0;
  virtual void leave() = 0;

  /// These need it to be current.
  virtual std::string renderer() const = 0;
  virtual std::string version() const = 0;
  virtual bool blends_floats() const = 0;
  virtual bool is_lost() const = 0;
  /// False where the caller may as well wait for the driver.
  virtual bool is_linking(GLuint /*program*/) const { return false; }

  /// Lets the device get on with its work, before a fence or query is polled. On the desktop this
  /// waits for it. A page is woken a moment later.
  virtual void await_device() = 0;
  virtual void block_until(const std::function<bool()>& is_done) = 0;

  /// Copies the start of the bound pixel pack buffer.
  virtual void read_pack_buffer(std::span<std::byte> to) = 0;
};

/// Throws BackendUnavailable.
std::unique_ptr<Gl> open_gl();

}  // namespace kiln::webgl
