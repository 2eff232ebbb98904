#pragma once

#include <string>

namespace kiln::os {

/// The file name that a library has on this system.
constexpr const char* library_name([[maybe_unused]] const char* on_linux,
                                   [[maybe_unused]] const char* on_windows) {
#if defined(_WIN32)
  return on_windows;
#else
  return on_linux;
#endif
}

/// A driver or module, loaded on demand. It stays loaded, since it may have threads and handlers of
/// its own. Every failure is a BackendUnavailable that calls it by its `description`.
class SharedLibrary {
 public:
  /// An empty path stands for the program itself.
  SharedLibrary(const std::string& path, std::string description);

  template <class T>
  void find(T*& pointer, const char* symbol) const {
    pointer = reinterpret_cast<T*>(address_of(symbol));
  }

 private:
  void* address_of(const char* symbol) const;

  void* handle_;
  std::string description_;
};

/// A text that tells apart the builds of the loaded library that has this address in it. Empty if
/// none has.
std::string library_identity(const void* address);

}  // namespace kiln::os
