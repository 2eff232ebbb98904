#pragma once

#include <functional>
#include <memory>

#include "backends/debug/strand.hpp"
#include "os/threads.hpp"

namespace kiln::debug {

/// A strand with a stack of its own. A task stays on the thread that started it.
class Fiber final : public Strand {
 public:
  struct Recycle {
    void operator()(Fiber* fiber) const;
  };
  using Lease = std::unique_ptr<Fiber, Recycle>;

  /// An idle fiber. Stacks are slow to map, so the lease hands it on when it ends, idle again.
  static Lease lease();

  void start(std::function<void()> task) override;
  void resume() override { stack_->resume(); }
  void suspend() override { stack_->suspend(); }

 private:
  Fiber();

  os::Fiber* stack_;
  std::function<void()> task_;
  Fiber* next_idle_ = nullptr;
};

}  // namespace kiln::debug
