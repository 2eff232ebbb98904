#include "presenter/native/sdl.hpp"

#include <string_view>

#include "kiln/error.hpp"
#include "os/process.hpp"
#include "os/shared_library.hpp"
#include "support/format.hpp"

namespace kiln::presenter {

Sdl::Sdl() {
  const bool is_driver_named = os::environment_variable("SDL_VIDEODRIVER").has_value();
  if (!is_driver_named && !os::environment_variable("DISPLAY") &&
      !os::environment_variable("WAYLAND_DISPLAY")) {
    throw BackendUnavailable("neither DISPLAY nor WAYLAND_DISPLAY is set");
  }
  const os::SharedLibrary library(os::library_name("libSDL2-2.0.so.0", "SDL2.dll"), "SDL 2");
#define KILN_FIND(name) library.find(name, #name);
  KILN_SDL_FUNCTIONS(KILN_FIND)
#undef KILN_FIND

  SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");  // Ctrl+C must still end the program.
  SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
  SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
  if (SDL_InitSubSystem(SDL_INIT_VIDEO) != 0) {
    throw BackendUnavailable(format("SDL found no display: {}", SDL_GetError()));
  }
  // SDL's last resort is a window that nobody can see, or close.
  if (!is_driver_named && SDL_GetCurrentVideoDriver() == std::string_view("offscreen")) {
    SDL_QuitSubSystem(SDL_INIT_VIDEO);
    throw BackendUnavailable("the display does not answer");
  }
}

}  // namespace kiln::presenter
