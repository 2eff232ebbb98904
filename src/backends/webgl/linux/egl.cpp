// OpenGL ES on the desktop, through EGL's surfaceless platform, which needs no display server.
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <array>
#include <cstring>
#include <optional>
#include <string_view>

#include "backends/webgl/gl.hpp"
#include "backends/webgl/linux/glx.hpp"
#include "kiln/error.hpp"
#include "os/shared_library.hpp"
#include "support/format.hpp"

namespace kiln::webgl {
namespace {

// clang-format off
#define KILN_EGL_FUNCTIONS(X)                                                                      \
  X(eglGetError) X(eglGetProcAddress) X(eglGetPlatformDisplay) X(eglInitialize) X(eglBindAPI)      \
  X(eglQueryAPI) X(eglCreateContext) X(eglDestroyContext) X(eglMakeCurrent)                        \
  X(eglGetCurrentContext) X(eglGetCurrentDisplay) X(eglGetCurrentSurface)
// clang-format on

/// The display is never terminated, since other code in the process may have the same one.
struct Egl {
  Egl() {
    const os::SharedLibrary library("libEGL.so.1", "EGL");
#define KILN_FIND(name) library.find(name, #name);
    KILN_EGL_FUNCTIONS(KILN_FIND)
#undef KILN_FIND
    display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr);
    if (display == EGL_NO_DISPLAY || eglInitialize(display, nullptr, nullptr) == EGL_FALSE) {
      throw BackendUnavailable(
          format("EGL has no driver that works without a window (error {:#x})", eglGetError()));
    }
  }

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name
#define KILN_DECLARE(name) decltype(&::name) name = nullptr;
  KILN_EGL_FUNCTIONS(KILN_DECLARE)
#undef KILN_DECLARE
  EGLDisplay display = EGL_NO_DISPLAY;
};

class EglContext final : public Gl {
 public:
  EglContext() {
#define KILN_FIND(name) find(name, #name);
    KILN_GL_FUNCTIONS(KILN_FIND)
    KILN_FIND(glFinish)
    KILN_FIND(glGetString)
    KILN_FIND(glMapBufferRange)
    KILN_FIND(glUnmapBuffer)
#undef KILN_FIND
    const EGLenum api = egl_.eglQueryAPI();
    egl_.eglBindAPI(EGL_OPENGL_ES_API);
    // A robust context tells of a reset, and keeps a stray index within its array.
    context_ = create({EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_OPENGL_ROBUST_ACCESS_EXT, EGL_TRUE,
                       EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT,
                       EGL_LOSE_CONTEXT_ON_RESET_EXT, EGL_NONE});
    if (context_ != EGL_NO_CONTEXT) {
      find(reset_status_, "glGetGraphicsResetStatusEXT");
    } else {
      context_ = create({EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE});
    }
    const EGLint error = egl_.eglGetError();
    egl_.eglBindAPI(api);
    if (context_ != EGL_NO_CONTEXT) return;
    throw BackendUnavailable(format("EGL's driver has no OpenGL ES 3.0 (error {:#x})", error));
  }
  EglContext(const EglContext&) = delete;
  EglContext& operator=(const EglContext&) = delete;
  ~EglContext() override { egl_.eglDestroyContext(egl_.display, context_); }

  void enter() override {
    outer_ = {egl_.eglGetCurrentDisplay(), egl_.eglGetCurrentSurface(EGL_DRAW),
              egl_.eglGetCurrentSurface(EGL_READ), egl_.eglGetCurrentContext()};
    if (make_current(context_)) return;
    glx_pause_.emplace();
    if (make_current(context_)) return;
    is_lost_ = true;
    make_current(EGL_NO_CONTEXT);  // Or kiln would delete the objects of the program's own context.
  }

  void leave() override {
    egl_.eglMakeCurrent(outer_.context != EGL_NO_CONTEXT ? outer_.display : egl_.display,
                        outer_.draw, outer_.read, outer_.context);
    glx_pause_.reset();
  }

  std::string renderer() const override { return std::string(text(GL_RENDERER)); }
  std::string version() const override { return std::string(text(GL_VERSION)); }

  bool blends_floats() const override {
    const std::string_view extensions = text(GL_EXTENSIONS);
    return extensions.find("GL_EXT_color_buffer_float") != std::string_view::npos &&
           extensions.find("GL_EXT_float_blend") != std::string_view::npos;
  }

  bool is_lost() const override {
    is_lost_ = is_lost_ || (reset_status_ != nullptr && reset_status_() != GL_NO_ERROR);
    return is_lost_;
  }

  void await_device() override { glFinish(); }

  void block_until(const std::function<bool()>& is_done) override {
    while (!is_done()) continue;  // Each try waits in `await_device`.
  }

  void read_pack_buffer(std::span<std::byte> to) override {
    const void* mapped = glMapBufferRange(GL_PIXEL_PACK_BUFFER, 0, std::ssize(to), GL_MAP_READ_BIT);
    if (mapped == nullptr) throw OutOfMemory(format("no room to read {} bytes back", to.size()));
    std::memcpy(to.data(), mapped, to.size());
    if (glUnmapBuffer(GL_PIXEL_PACK_BUFFER) == GL_FALSE && !is_lost()) {
      throw DeviceError("the OpenGL driver spoilt a download while it was being read. Try again");
    }
  }

 private:
  struct Current {
    EGLDisplay display;
    EGLSurface draw;
    EGLSurface read;
    EGLContext context;
  };

  static const Egl& loaded_egl() {
    static const Egl egl;
    return egl;
  }

  template <class Function>
  void find(Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(egl_.eglGetProcAddress(name));
    if (function == nullptr) throw BackendUnavailable(format("EGL's driver has no {}", name));
  }

  EGLContext create(std::initializer_list<EGLint> attributes) const {
    return egl_.eglCreateContext(egl_.display, EGL_NO_CONFIG_KHR, nullptr, attributes.begin());
  }

  bool make_current(EGLContext context) const {
    return egl_.eglMakeCurrent(egl_.display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) != EGL_FALSE;
  }

  std::string_view text(GLenum name) const {
    const GLubyte* found = glGetString(name);
    return found != nullptr ? reinterpret_cast<const char*>(found) : "";
  }

  const Egl& egl_ = loaded_egl();
  EGLContext context_ = EGL_NO_CONTEXT;
  Current outer_{};
  std::optional<GlxPause> glx_pause_;
  mutable bool is_lost_ = false;

  GLenum (*reset_status_)() = nullptr;
  decltype(&::glFinish) glFinish = nullptr;
  decltype(&::glGetString) glGetString = nullptr;
  decltype(&::glMapBufferRange) glMapBufferRange = nullptr;
  decltype(&::glUnmapBuffer) glUnmapBuffer = nullptr;
};

}  // namespace

std::unique_ptr<Gl> open_gl() { return std::make_unique<EglContext>(); }

}  // namespace kiln::webgl
