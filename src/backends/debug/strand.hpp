#pragma once

#include <functional>

namespace kiln::debug {

/// Runs a task until that ends or suspends itself, while the caller waits.
class Strand {
 public:
  virtual ~Strand() = default;

  /// Each returns when the task has suspended itself or ended. The task must not throw.
  virtual void start(std::function<void()> task) = 0;
  virtual void resume() = 0;

  /// For the task: returns to whoever started or resumed it.
  virtual void suspend() = 0;
};

}  // namespace kiln::debug
