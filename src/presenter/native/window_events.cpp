#include "presenter/native/window_events.hpp"

#include <cstdint>
#include <limits>

namespace kiln::presenter {
namespace {

constexpr std::int64_t mouse = std::numeric_limits<std::int64_t>::min();

/// As a browser names it. Null for a key that types a character, or is not reported.
const char* name_of(const SDL_Keysym& key) {
  if ((key.mod & (KMOD_CTRL | KMOD_ALT | KMOD_GUI)) != 0) return nullptr;
  switch (key.sym) {
    case SDLK_LEFT: return "ArrowLeft";
    case SDLK_RIGHT: return "ArrowRight";
    case SDLK_UP: return "ArrowUp";
    case SDLK_DOWN: return "ArrowDown";
    case SDLK_RETURN:
    case SDLK_KP_ENTER: return "Enter";
    case SDLK_ESCAPE: return "Escape";
    case SDLK_BACKSPACE: return "Backspace";
    default: return nullptr;
  }
}

Input::Point place_of(const auto& mouse_event, const Screen::Size& size) {
  return {static_cast<float>(mouse_event.x * size.pixel_ratio),
          static_cast<float>(mouse_event.y * size.pixel_ratio)};
}

Input::Point place_of(const SDL_TouchFingerEvent& finger, const Screen::Size& size) {
  return {finger.x * static_cast<float>(size.extent.x),
          finger.y * static_cast<float>(size.extent.y)};
}

/// SDL also reports the first finger as a mouse.
bool is_main_button(const SDL_MouseButtonEvent& event) {
  return event.button == SDL_BUTTON_LEFT && event.which != SDL_TOUCH_MOUSEID;
}

}  // namespace

Uint32 window_of(const SDL_Event& event) {
  switch (event.type) {
    case SDL_WINDOWEVENT: return event.window.windowID;
    case SDL_KEYDOWN: return event.key.windowID;
    case SDL_TEXTINPUT: return event.text.windowID;
    case SDL_MOUSEMOTION: return event.motion.windowID;
    case SDL_MOUSEWHEEL: return event.wheel.windowID;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP: return event.button.windowID;
    case SDL_FINGERDOWN:
    case SDL_FINGERMOTION:
    case SDL_FINGERUP: return event.tfinger.windowID;
    default: return 0;
  }
}

void tell(Gestures& gestures, const SDL_Event& event, const Screen::Size& size) {
  const SDL_TouchFingerEvent& finger = event.tfinger;
  switch (event.type) {
    case SDL_KEYDOWN:
      if (const char* name = name_of(event.key.keysym)) gestures.type(name);
      return;
    case SDL_TEXTINPUT: return gestures.type(event.text.text);
    case SDL_MOUSEMOTION: return gestures.move(mouse, place_of(event.motion, size));
    case SDL_MOUSEWHEEL: return gestures.turn_wheel(event.wheel.preciseY);
    case SDL_MOUSEBUTTONDOWN:
      if (is_main_button(event.button)) gestures.press(mouse, place_of(event.button, size));
      return;
    case SDL_MOUSEBUTTONUP:
      if (is_main_button(event.button)) gestures.release(mouse);
      return;
    case SDL_FINGERDOWN: return gestures.press(finger.fingerId, place_of(finger, size));
    case SDL_FINGERMOTION: return gestures.move(finger.fingerId, place_of(finger, size));
    case SDL_FINGERUP: return gestures.release(finger.fingerId);
    default: return;
  }
}

}  // namespace kiln::presenter
