#pragma once

#include "presenter/native/sdl.hpp"
#include "presenter/screen.hpp"

namespace kiln::presenter {

/// Zero for an event that is of no window, or of no interest.
Uint32 window_of(const SDL_Event& event);

/// Passes on what the user did in a window of that size.
void tell(Gestures& gestures, const SDL_Event& event, const Screen::Size& size);

}  // namespace kiln::presenter
