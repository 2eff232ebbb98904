// Windows' interface, and the UTF-16 that it speaks.
#pragma once

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <filesystem>
#include <string>

namespace kiln::os {

// libstdc++ takes a path's narrow form for UTF-8.
inline std::wstring wide(const std::string& text) { return std::filesystem::path(text).native(); }
inline std::string narrow(const wchar_t* text) { return std::filesystem::path(text).string(); }

/// The program or DLL that has this address, or null.
inline HMODULE module_around(const void* address,
                             DWORD flags = GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT) {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | flags,
                     static_cast<const wchar_t*>(address), &module);
  return module;
}

/// Null stands for the program.
inline std::filesystem::path path_of(HMODULE module) {
  std::wstring path(UNICODE_STRING_MAX_CHARS, L'\0');
  path.resize(GetModuleFileNameW(module, path.data(), static_cast<DWORD>(path.size())));
  return path;
}

}  // namespace kiln::os
