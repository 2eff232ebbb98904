#pragma once

namespace kiln::debug {

/// While any of these exists, std::terminate and the faults of a trap or a division by zero end
/// only the kernel's thread that caused them. On other threads, the program's own handlers run.
class FailureHandlers {
 public:
  FailureHandlers();
  FailureHandlers(const FailureHandlers&) = delete;
  FailureHandlers& operator=(const FailureHandlers&) = delete;
  ~FailureHandlers();
};

}  // namespace kiln::debug
