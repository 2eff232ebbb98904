#pragma once

#include <atomic>
#include <memory>

#include "kiln/device.hpp"
#include "runtime/backend.hpp"
#include "runtime/devices/capabilities.hpp"
#include "runtime/kernels/kernel_cache.hpp"
#include "runtime/log.hpp"
#include "runtime/memory/clearing_queue.hpp"
#include "runtime/memory/memory_pool.hpp"
#include "runtime/memory/pinned_memory.hpp"
#include "runtime/ordering/past.hpp"
#include "runtime/process.hpp"

namespace kiln {
struct AcceleratorOptions;
class DiskCache;
}  // namespace kiln

namespace kiln::runtime {

/// What the streams of one accelerator share. Each member outlives those after it.
struct OpenDevice {
  OpenDevice(Device device, std::shared_ptr<Driver> its_driver, std::unique_ptr<Engine> its_engine,
             std::shared_ptr<Log> its_log, CodeOptions code, const AcceleratorOptions& options,
             std::shared_ptr<const DiskCache> folder, FeatureGate::ListDevices list_devices);
  OpenDevice(const OpenDevice&) = delete;
  OpenDevice& operator=(const OpenDevice&) = delete;
  ~OpenDevice();

  /// Throws DeviceLost in the child of a fork, unless it needs no driver.
  void check_usable() const {
    if (forks != fork_count()) check_usable_after_fork();
  }
  /// Whether the program is exiting, which has finished its work and may have ended its driver.
  bool is_retired() const { return is_exiting() && !engine->is_host(); }
  /// Throws as `check_usable` does, and DeviceError if it is retired.
  void check_takes_work() const;

  const Device description;
  const bool is_checked;
  const int forks = fork_count();  ///< When it was opened.
  FeatureGate features;
  const std::shared_ptr<Log> log;
  const std::shared_ptr<Driver> driver;
  const std::unique_ptr<Engine> engine;
  const std::unique_ptr<Profiler> profiler;  ///< Null unless profiling is on.
  KernelCache kernels;
  StagingPool staging{*engine};
  MemoryPool pool{*engine, description.properties()};
  ClearingQueue clearing{*engine};
  EndedStreams ended_streams;
  std::atomic<int> stream_count = 0;
  std::atomic<bool> has_failed = false;  ///< A wait has thrown DeviceError, so the program knows.

 private:
  void check_usable_after_fork() const;
};

}  // namespace kiln::runtime
