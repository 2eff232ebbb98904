#include "os/process.hpp"

#include <array>
#include <atomic>
#include <cstdlib>

#include "os/windows/win32.hpp"

namespace kiln::os {
namespace {

constinit std::array<std::atomic<void (*)()>, 4> when_alone{};
constinit std::atomic<std::size_t> count_when_alone = 0;

void WINAPI on_loader_event(void* /*module*/, DWORD event, void* /*reserved*/) {
  if (event != DLL_PROCESS_DETACH) return;
  for (const auto& handler : when_alone) {
    if (const auto call = handler.load()) call();
  }
}

// The loader calls what is in this section before a DLL's own entry point.
[[gnu::used, gnu::section(".CRT$XLB")]] const PIMAGE_TLS_CALLBACK loader_callback = on_loader_event;

}  // namespace

std::optional<std::string> environment_variable(const char* name) {
  const wchar_t* value = _wgetenv(wide(name).c_str());
  if (value == nullptr || *value == L'\0') return {};
  return narrow(value);
}

std::optional<std::string> trusted_variable(const char* name) { return environment_variable(name); }

void suggest_variable(const char* name, const char* value) {
  if (!environment_variable(name)) _wputenv_s(wide(name).c_str(), wide(value).c_str());
}

std::string executable_directory() { return path_of(nullptr).parent_path().string(); }

std::string cache_directory() { return environment_variable("LOCALAPPDATA").value_or(""); }

int process_id() { return static_cast<int>(GetCurrentProcessId()); }

void on_fork(const ForkHandlers& handlers) {
  when_alone.at(count_when_alone++) = handlers.in_child;
}

// A program's globals go before any DLL's. A DLL cannot wait for its threads while it is unloaded,
// so one that has kiln in it stays.
EarlyExit::EarlyExit(Handler handler) : handler_(handler) {
  module_around(this, GET_MODULE_HANDLE_EX_FLAG_PIN);
}

EarlyExit::~EarlyExit() { handler_(is_unloading_); }

}  // namespace kiln::os
