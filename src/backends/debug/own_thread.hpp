#pragma once

#include <pthread.h>

#include <cstddef>
#include <optional>
#include <semaphore>

#include "backends/debug/strand.hpp"

namespace kiln::debug {

/// A strand on a new thread of the host's, for one task. So its thread_local variables are fresh,
/// and a signal can be handled when its stack is full.
class OwnThread final : public Strand {
 public:
  explicit OwnThread(std::size_t stack_bytes) : stack_bytes_(stack_bytes) {}
  OwnThread(const OwnThread&) = delete;
  OwnThread& operator=(const OwnThread&) = delete;
  /// The task has ended, if it was started.
  ~OwnThread() override;

  /// Throws OutOfMemory if the host has no more threads.
  void start(std::function<void()> task) override;
  void resume() override;
  void suspend() override;

  /// Whether the calling thread is one, and the address is just past the end of its stack.
  static bool has_overflowed_at(const void* address);

 private:
  static void* serve(void* self);

  std::size_t stack_bytes_;
  std::function<void()> task_;
  std::optional<pthread_t> thread_;
  std::binary_semaphore own_turn_{0};
  std::binary_semaphore callers_turn_{0};
};

}  // namespace kiln::debug
