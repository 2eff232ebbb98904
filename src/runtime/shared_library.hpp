#pragma once

#include <string>

namespace kiln::runtime {

/// A driver or module, loaded on demand. It stays loaded, since it may have threads and handlers of
/// its own. Every failure is a BackendUnavailable that calls it by its `description`.
class SharedLibrary {
 public:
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

}  // namespace kiln::runtime
