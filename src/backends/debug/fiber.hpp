#pragma once

#include <setjmp.h>  // NOLINT(modernize-deprecated-headers): <csetjmp> need not have sigsetjmp.

#include <cstddef>
#include <functional>
#include <memory>

#include "backends/debug/strand.hpp"

namespace kiln::debug {

/// A strand with a stack of its own. Sanitizers are told of each switch. A task stays on the thread
/// that started it.
class Fiber final : public Strand {
 public:
  struct Recycle {
    void operator()(Fiber* fiber) const;
  };
  using Lease = std::unique_ptr<Fiber, Recycle>;

  /// An idle fiber. Stacks are slow to map, so the lease hands it on when it ends, idle again.
  static Lease lease();

  void start(std::function<void()> task) override;
  void resume() override;
  void suspend() override;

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
