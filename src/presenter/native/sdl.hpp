// The part of SDL 2 that a window calls, loaded when the first one opens.
#pragma once

#define SDL_MAIN_HANDLED
#define SDL_DISABLE_IMMINTRIN_H
#include <SDL2/SDL.h>

namespace kiln::presenter {

// clang-format off
#define KILN_SDL_FUNCTIONS(X)                                                                      \
  X(SDL_InitSubSystem) X(SDL_QuitSubSystem) X(SDL_SetHint) X(SDL_GetError)                         \
  X(SDL_CreateWindow) X(SDL_DestroyWindow) X(SDL_GetWindowID) X(SDL_GetWindowSize)                 \
  X(SDL_GetWindowDisplayIndex) X(SDL_GetCurrentDisplayMode) X(SDL_GetCurrentVideoDriver)           \
  X(SDL_CreateRenderer) X(SDL_DestroyRenderer) X(SDL_GetRendererOutputSize)                        \
  X(SDL_RenderClear) X(SDL_RenderCopy) X(SDL_RenderPresent) X(SDL_GL_MakeCurrent)                  \
  X(SDL_CreateTexture) X(SDL_DestroyTexture) X(SDL_UpdateTexture) X(SDL_SetTextureScaleMode)       \
  X(SDL_AddEventWatch) X(SDL_DelEventWatch) X(SDL_PumpEvents) X(SDL_FlushEvents)
// clang-format on

/// A share of SDL's video subsystem.
class Sdl {
 public:
  /// Throws BackendUnavailable.
  Sdl();
  Sdl(const Sdl&) = delete;
  Sdl& operator=(const Sdl&) = delete;
  ~Sdl() { SDL_QuitSubSystem(SDL_INIT_VIDEO); }

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name
#define KILN_DECLARE(name) decltype(&::name) name = nullptr;
  KILN_SDL_FUNCTIONS(KILN_DECLARE)
#undef KILN_DECLARE
};

}  // namespace kiln::presenter
