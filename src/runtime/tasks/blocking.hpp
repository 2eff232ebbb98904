// Whether the calling code may wait for a device. On the desktop it always may.
#pragma once

#include "runtime/tasks/browser/page.hpp"

namespace kiln::runtime {

#if defined(__EMSCRIPTEN__)
inline constexpr bool in_page = true;
#else
inline constexpr bool in_page = false;
#endif

inline bool can_block() {
  if constexpr (in_page) {
    return browser::can_block();
  } else {
    return true;
  }
}

/// Throws CannotBlock unless `can_block`. A public call asks this before it does anything.
inline void require_blocking([[maybe_unused]] const BlockingCall& call) {
  if constexpr (in_page) {
    if (!browser::can_block()) browser::refuse_to_block(call);
  }
}

}  // namespace kiln::runtime
