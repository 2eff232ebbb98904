#include <chrono>

#include "runtime/profiling/profiler.hpp"

namespace kiln::runtime {

double profile_clock() {
  using Clock = std::chrono::steady_clock;
  static const Clock::time_point start = Clock::now();
  return std::chrono::duration<double>(Clock::now() - start).count();
}

}  // namespace kiln::runtime
