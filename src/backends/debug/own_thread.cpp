#include "backends/debug/own_thread.hpp"

#include <csignal>
#include <cstdint>
#include <memory>

#include "kiln/error.hpp"

namespace kiln::debug {
namespace {

constexpr std::size_t guard_bytes = std::size_t{1} << 20;
constexpr std::size_t signal_stack_bytes = std::size_t{64} << 10;

/// Near the end of the thread's stack.
thread_local std::uintptr_t stack_end = 0;

}  // namespace

OwnThread::~OwnThread() {
  if (thread_) pthread_join(*thread_, nullptr);
}

void OwnThread::start(std::function<void()> task) {
  task_ = std::move(task);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes_);
  pthread_attr_setguardsize(&attributes, guard_bytes);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, serve, this);
  pthread_attr_destroy(&attributes);
  if (error != 0)
    throw OutOfMemory("the host has no thread for each of a group's: launch smaller groups");
  thread_ = thread;
  callers_turn_.acquire();
}

void OwnThread::resume() {
  own_turn_.release();
  callers_turn_.acquire();
}

void OwnThread::suspend() {
  callers_turn_.release();
  own_turn_.acquire();
}

void* OwnThread::serve(void* self) {
  auto& strand = *static_cast<OwnThread*>(self);
  stack_end = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - strand.stack_bytes_;
  const auto for_signals = std::make_unique_for_overwrite<std::byte[]>(signal_stack_bytes);
  const stack_t own{.ss_sp = for_signals.get(), .ss_flags = 0, .ss_size = signal_stack_bytes};
  stack_t earlier{};
  sigaltstack(&own, &earlier);
  strand.task_();
  sigaltstack(&earlier, nullptr);
  strand.callers_turn_.release();
  return nullptr;
}

bool OwnThread::has_overflowed_at(const void* address) {
  return stack_end != 0 &&
         reinterpret_cast<std::uintptr_t>(address) - (stack_end - guard_bytes) < 2 * guard_bytes;
}

}  // namespace kiln::debug
