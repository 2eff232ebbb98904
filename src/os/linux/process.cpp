#include "os/process.hpp"

#include <pthread.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the C library's names.
extern "C" int __cxa_atexit(void (*run)(void*), void* object, void* key) noexcept;
extern "C" void __cxa_finalize(void* key);
extern "C" int __cxa_thread_atexit_impl(void (*run)(void*), void* object, void* key);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace kiln::os {
namespace {

std::optional<std::string> unless_empty(const char* value) {
  if (value == nullptr || *value == '\0') return {};
  return value;
}

}  // namespace

std::optional<std::string> environment_variable(const char* name) {
  return unless_empty(std::getenv(name));
}

std::optional<std::string> trusted_variable(const char* name) {
  return unless_empty(secure_getenv(name));
}

void suggest_variable(const char* name, const char* value) { setenv(name, value, /*replace=*/0); }

std::string executable_directory() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().string();
}

std::string cache_directory() {
  if (std::string all = trusted_variable("XDG_CACHE_HOME").value_or(""); all.starts_with('/'))
    return all;
  const std::optional<std::string> home = trusted_variable("HOME");
  return home ? *home + "/.cache" : "";
}

int process_id() { return getpid(); }

void on_fork(const ForkHandlers& handlers) {
  pthread_atfork(handlers.before, handlers.in_parent, handlers.in_child);
}

// Drivers create globals at any time and on any thread, so exit may destroy them before any of
// kiln's. Only the main thread's thread_local destructors are sure to run first. But a library that
// registers one can never be unloaded, and kiln may be in a plugin. So the destructor that is
// registered is the C library's __cxa_finalize, with a key that `run` is registered under: an
// address that no library has, or ever will. Unloading a plugin calls `run` early and removes it,
// so the thread's end then finds nothing.
EarlyExit::EarlyExit(Handler handler) : handler_(handler), key_(new char) {
  const auto run = [](void* object) {
    const auto& self = *static_cast<const EarlyExit*>(object);
    self.handler_(self.is_unloading_);
  };
  __cxa_atexit(run, this, key_);
  if (gettid() == getpid()) __cxa_thread_atexit_impl(__cxa_finalize, key_, key_);
}

EarlyExit::~EarlyExit() {
  is_unloading_ = true;
  __cxa_finalize(key_);
}

}  // namespace kiln::os
