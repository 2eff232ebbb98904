#pragma once

#include <cfenv>

namespace kiln::os {

/// While it lives, this thread rounds to nearest, keeps subnormals and traps on nothing, and so do
/// the threads that it starts. A program may have asked for otherwise, as linking with -ffast-math
/// does, but kernels, constant folding and drivers' compilers all count on these.
class [[maybe_unused]] StandardFloats {
 public:
  StandardFloats(const StandardFloats&) = delete;
  StandardFloats& operator=(const StandardFloats&) = delete;

#if defined(__EMSCRIPTEN__)  // Wasm has no other mode.
  StandardFloats() = default;
#elif defined(_WIN32)  // Its x64 code uses the vector unit alone.
  StandardFloats() { __builtin_ia32_ldmxcsr(usual_); }
  ~StandardFloats() { __builtin_ia32_ldmxcsr(outer_); }

 private:
  static constexpr unsigned usual_ = 0x1F80;
  unsigned outer_ = __builtin_ia32_stmxcsr();
#else
  StandardFloats() {
    fegetmode(&outer_);
    fesetmode(FE_DFL_MODE);
  }
  ~StandardFloats() { fesetmode(&outer_); }

 private:
  femode_t outer_{};
#endif
};

}  // namespace kiln::os
