// KILN_REAL(name) is the C library's function, inside the `__wrap_name` that the linker's --wrap
// puts in its place.
#pragma once

#if defined(_WIN32)
#include <atomic>

namespace kiln::os {

void* find_in_c_library(const char* name) noexcept;

/// `__real_name` would not do. It is a jump through `__imp_name`, which lld points at the wrapper.
template <auto wrapper>
auto real_function(const char* name) noexcept {
  static constinit std::atomic<void*> found = nullptr;  // With no guard, which could allocate.
  if (found == nullptr) found = find_in_c_library(name);
  return reinterpret_cast<decltype(wrapper)>(found.load());
}

}  // namespace kiln::os

#define KILN_REAL(name) kiln::os::real_function<__wrap_##name>(#name)
#else
#define KILN_REAL(name) __real_##name
#endif
