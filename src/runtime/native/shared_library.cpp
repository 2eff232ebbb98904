#include "runtime/shared_library.hpp"

#include <dlfcn.h>

#include <utility>

#include "kiln/error.hpp"
#include "support/format.hpp"

namespace kiln::runtime {

SharedLibrary::SharedLibrary(const std::string& path, std::string description)
    : handle_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)), description_(std::move(description)) {
  if (handle_ != nullptr) return;
  throw BackendUnavailable(format("{} could not be loaded: {}", description_, dlerror()));
}

void* SharedLibrary::address_of(const char* symbol) const {
  if (void* address = dlsym(handle_, symbol)) return address;
  throw BackendUnavailable(
      format("{} has no {}, so it is too old or not the right library", description_, symbol));
}

}  // namespace kiln::runtime
