#pragma once

#include <memory>

#include "kiln/device.hpp"
#include "runtime/backend.hpp"
#include "runtime/process.hpp"

namespace kiln::runtime {

/// The part of an accelerator that its memory depends on. Each allocation holds a share of it, so
/// the engine outlives that memory. OpenDevice adds the caches and pools.
struct OpenEngine {
  /// Throws DeviceLost in the child of a fork, unless the device needs no driver.
  void check_usable() const {
    if (forks != fork_count()) check_usable_after_fork();
  }
  /// Whether the program is exiting. Its work has then been finished, and the driver may be gone.
  bool is_retired() const { return is_exiting() && !engine->is_host(); }
  /// Throws as `check_usable` does, and DeviceError if it is retired.
  void check_takes_work() const;

  const Device description;
  const std::shared_ptr<Driver> driver;
  const std::unique_ptr<Engine> engine;
  const int forks = fork_count();  ///< The count when it was opened.

 private:
  void check_usable_after_fork() const;
};

}  // namespace kiln::runtime
