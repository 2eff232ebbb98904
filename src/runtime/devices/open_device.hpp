#pragma once

#include <atomic>
#include <memory>

#include "kiln/device.hpp"
#include "runtime/backend.hpp"
#include "runtime/copies/pending_downloads.hpp"
#include "runtime/devices/capabilities.hpp"
#include "runtime/kernels/kernel_cache.hpp"
#include "runtime/log.hpp"
#include "runtime/memory/memory_pool.hpp"
#include "runtime/memory/pinned_memory.hpp"
#include "runtime/streams/clearing_queue.hpp"

namespace kiln {
struct AcceleratorOptions;
class DiskCache;
}  // namespace kiln

namespace kiln::runtime {

/// What the streams of one accelerator share. Each member outlives those after it.
struct OpenDevice {
  OpenDevice(Device device, std::shared_ptr<Driver> its_driver, std::shared_ptr<Log> its_log,
             CodeOptions code, const AcceleratorOptions& options,
             std::shared_ptr<const DiskCache> folder, FeatureGate::ListDevices list_devices);
  OpenDevice(const OpenDevice&) = delete;
  OpenDevice& operator=(const OpenDevice&) = delete;
  ~OpenDevice();

  const Device description;
  FeatureGate features;
  const std::shared_ptr<Log> log;
  const std::shared_ptr<Driver> driver;
  const std::unique_ptr<Engine> engine;
  const std::unique_ptr<Profiler> profiler;  ///< Null unless profiling is on.
  KernelCache kernels;
  StagingPool staging{*engine};
  MemoryPool pool{*engine, description.properties()};
  ClearingQueue clearing{*engine};
  PendingDownloads downloads;
  std::atomic<int> stream_count = 0;
};

}  // namespace kiln::runtime
