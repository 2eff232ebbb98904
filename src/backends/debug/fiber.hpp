#pragma once

#include <setjmp.h>  // NOLINT(modernize-deprecated-headers): <csetjmp> need not have sigsetjmp.

#include <cstddef>
#include <functional>
#include <memory>

namespace kiln::debug {

/// A stack of its own, on which a task runs until it ends or suspends itself. Sanitizers are told
/// of each switch. A task stays on the thread that started it.
class Fiber {
 public:
  struct Recycle {
    void operator()(Fiber* fiber) const;
  };
  using Lease = std::unique_ptr<Fiber, Recycle>;

  /// An idle fiber. Stacks are slow to map, so the lease hands it on when it ends, idle again.
  static Lease lease();

  /// Each returns when the task has suspended itself or ended. The task must not throw.
  void start(std::function<void()> task);
  void resume();

  /// For the task: returns to whoever started or resumed it.
  void suspend();

 private:
  /// One side of a switch.
  struct Context {
    sigjmp_buf registers{};
    const void* stack = nullptr;
    std::size_t stack_bytes = 0;
    void* sanitizer_thread = nullptr;
  };

  Fiber();

  [[noreturn]] static void serve();
  void switch_to(Context& to, Context& from);

  Context own_;
  Context caller_;
  bool has_run_ = false;
  std::function<void()> task_;
  Fiber* next_idle_ = nullptr;
};

}  // namespace kiln::debug
