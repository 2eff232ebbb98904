// What kiln can tell about its own work.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace kiln {

enum class LogTopic : std::uint8_t {
  devices,  ///< What each back end found or why it found nothing, and which device was opened.
  compile,  ///< How long each kernel took to generate, and how long its driver took.
  code,     ///< The generated code.
  launch,   ///< Each launch's extent and group size, and the buffer bound to each view.
  // These two are long, and bypass the disk cache. So they are logged only if they are named.
  passes,  ///< Each of the compiler's passes, with its time and the size that it leaves.
  ir,      ///< The IR after each pass, or after ContextOptions::log_pass alone.
};

/// The enumerator's name, as KILN_LOG takes it.
std::string_view name(LogTopic topic);

/// Called for one message at a time, on the thread that did the work. It must not use kiln.
using LogCallback = std::function<void(LogTopic topic, std::string_view message)>;

}  // namespace kiln
