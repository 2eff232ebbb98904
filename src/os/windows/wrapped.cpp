#include "os/wrapped.hpp"

#include "os/windows/win32.hpp"

namespace kiln::os {

void* find_in_c_library(const char* name) noexcept {
#if defined(_UCRT)
  const HMODULE library = GetModuleHandleW(L"ucrtbase.dll");
#else
  const HMODULE library = GetModuleHandleW(L"msvcrt.dll");
#endif
  return reinterpret_cast<void*>(GetProcAddress(library, name));
}

}  // namespace kiln::os
