#pragma once

#include <cstddef>
#include <memory>
#include <semaphore>

#include "backends/debug/strand.hpp"
#include "os/threads.hpp"

namespace kiln::debug {

/// A strand on a new thread of the host's, for one task. So its thread_local variables are fresh,
/// and its full stack is a fault that can be handled. The task must end before the strand does.
class OwnThread final : public Strand {
 public:
  explicit OwnThread(std::size_t stack_bytes) : stack_bytes_(stack_bytes) {}

  /// Throws OutOfMemory if the host has no more threads.
  void start(std::function<void()> task) override;
  void resume() override;
  void suspend() override;

 private:
  std::size_t stack_bytes_;
  std::binary_semaphore own_turn_{0};
  std::binary_semaphore callers_turn_{0};
  std::unique_ptr<os::Thread> thread_;
};

}  // namespace kiln::debug
