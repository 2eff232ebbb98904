#include "os/shared_library.hpp"

#include <system_error>
#include <utility>

#include "kiln/error.hpp"
#include "os/windows/win32.hpp"

namespace kiln::os {
namespace {

HMODULE load(const std::filesystem::path& path) {
  if (path.empty()) return GetModuleHandleW(nullptr);
  if (!path.has_parent_path()) return LoadLibraryW(path.c_str());
  // What it needs in turn is then sought beside it.
  return LoadLibraryExW(absolute(path).lexically_normal().c_str(), nullptr,
                        LOAD_WITH_ALTERED_SEARCH_PATH);
}

}  // namespace

std::string library_identity(const void* address) {
  const HMODULE module = module_around(address);
  if (module == nullptr) return {};
  const std::filesystem::path path = path_of(module);
  std::error_code ignored;
  return path.string() + " " + std::to_string(file_size(path, ignored)) + " " +
         std::to_string(last_write_time(path, ignored).time_since_epoch().count());
}

SharedLibrary::SharedLibrary(const std::string& path, std::string description)
    : handle_(load(path)), description_(std::move(description)) {
  if (handle_ != nullptr) return;
  const std::string reason = std::system_category().message(static_cast<int>(GetLastError()));
  throw BackendUnavailable(description_ + " could not be loaded: " + path + ": " + reason);
}

void* SharedLibrary::address_of(const char* symbol) const {
  if (const FARPROC address = GetProcAddress(static_cast<HMODULE>(handle_), symbol))
    return reinterpret_cast<void*>(address);
  throw BackendUnavailable(description_ + " has no " + symbol +
                           ", so it is too old or not the right library");
}

}  // namespace kiln::os
