// A window that SDL, GLFW or Qt opens on X11 has its OpenGL context from GLX. While one of those is
// current on a thread, libglvnd refuses to make any of EGL's current there.
#pragma once

namespace kiln::webgl {

/// Releases the thread's GLX context, if it has one, and makes it current again at the end.
class GlxPause {
 public:
  GlxPause();
  GlxPause(const GlxPause&) = delete;
  GlxPause& operator=(const GlxPause&) = delete;
  ~GlxPause();

  using Drawable = unsigned long;

 private:
  void* context_ = nullptr;
  void* display_ = nullptr;
  Drawable draw_ = 0;
  Drawable read_ = 0;
};

}  // namespace kiln::webgl
