// This process: its surroundings, its forks and its end.
#pragma once

#include <optional>
#include <string>

namespace kiln::os {

/// A variable that is empty counts as not set. In a page, kiln's come from Module.kilnSettings.
std::optional<std::string> environment_variable(const char* name);

/// Empty if it is unknown.
std::string executable_directory();

// A page has none of the rest.

/// As `environment_variable`, but a program with raised privileges ignores what its caller says.
std::optional<std::string> trusted_variable(const char* name);

/// For a library that has no other way to be told. One that is set stays as it is.
void suggest_variable(const char* name, const char* value);

/// Where this user's programs keep their caches. Empty if it is unknown.
std::string cache_directory();

int process_id();

struct ForkHandlers {
  void (*before)() = nullptr;
  void (*in_parent)() = nullptr;
  /// All other threads are gone. Windows has no forks, but calls this when it has ended those,
  /// which is before it destroys the globals of a DLL.
  void (*in_child)() = nullptr;
};
void on_fork(const ForkHandlers& handlers);

/// A global that calls a function when the program exits, before any driver's globals are
/// destroyed, or when the library that has it is unloaded.
class EarlyExit {
 public:
  using Handler = void (*)(bool is_unloading);

  explicit EarlyExit(Handler handler);
  EarlyExit(const EarlyExit&) = delete;
  EarlyExit& operator=(const EarlyExit&) = delete;
  ~EarlyExit();

 private:
  Handler handler_;
  [[maybe_unused]] void* key_ = nullptr;
  bool is_unloading_ = false;
};

}  // namespace kiln::os
