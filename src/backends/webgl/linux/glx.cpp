#include "backends/webgl/linux/glx.hpp"

#include "kiln/error.hpp"
#include "os/shared_library.hpp"

namespace kiln::webgl {
namespace {

using Drawable = GlxPause::Drawable;

struct Glx {
  Glx() {
    try {
      const os::SharedLibrary library("libGLX.so.0", "GLX");
      library.find(make_current, "glXMakeContextCurrent");
      library.find(display, "glXGetCurrentDisplay");
      library.find(draw, "glXGetCurrentDrawable");
      library.find(read, "glXGetCurrentReadDrawable");
      library.find(context, "glXGetCurrentContext");
    } catch (const BackendUnavailable&) {
      context = []() -> void* { return nullptr; };
    }
  }

  int (*make_current)(void* display, Drawable draw, Drawable read, void* context) = nullptr;
  void* (*display)() = nullptr;
  Drawable (*draw)() = nullptr;
  Drawable (*read)() = nullptr;
  void* (*context)() = nullptr;
};

const Glx& glx() {
  static const Glx functions;
  return functions;
}

}  // namespace

GlxPause::GlxPause() : context_(glx().context()) {
  if (context_ == nullptr) return;
  display_ = glx().display();
  draw_ = glx().draw();
  read_ = glx().read();
  glx().make_current(display_, 0, 0, nullptr);
}

GlxPause::~GlxPause() {
  if (context_ != nullptr) glx().make_current(display_, draw_, read_, context_);
}

}  // namespace kiln::webgl
