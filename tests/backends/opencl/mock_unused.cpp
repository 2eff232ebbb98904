// The rest of the mock loader: functions that must exist, and that no test gets as far as calling.
#include <cstdlib>

#include "backends/opencl/api.hpp"

#define KILN_DEFINE(name)                            \
  [[gnu::weak]] void unused_##name() __asm__(#name); \
  void unused_##name() { std::abort(); }
KILN_OPENCL_FUNCTIONS(KILN_DEFINE)
