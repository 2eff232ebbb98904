#pragma once

#include "backends/webgl/gl.hpp"

namespace kiln::webgl {

/// What calls since the last time have failed with, and GL_OUT_OF_MEMORY before any other. A driver
/// may keep a flag for each kind of error, and one that stayed would be blamed on later work.
inline GLenum take_error(Gl& gl) {
  constexpr int most_flags = 8;  // In case a lost context never runs out of them.
  GLenum worst = GL_NO_ERROR;
  for (int flag = 0; flag < most_flags; ++flag) {
    const GLenum error = gl.glGetError();
    if (error == GL_NO_ERROR) break;
    if (worst == GL_NO_ERROR || error == GL_OUT_OF_MEMORY) worst = error;
  }
  return worst;
}

}  // namespace kiln::webgl
