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
#include "runtime/open_engine.hpp"
#include "runtime/ordering/past.hpp"

namespace kiln {
struct AcceleratorOptions;
class DiskCache;
}  // namespace kiln

namespace kiln::runtime {

/// What the streams of one accelerator share. Each member outlives those after it.
struct OpenDevice : OpenEngine {
  OpenDevice(Device device, std::shared_ptr<Driver> its_driver, std::unique_ptr<Engine> its_engine,
             std::shared_ptr<Log> its_log, CodeOptions code, const AcceleratorOptions& options,
             std::shared_ptr<const DiskCache> folder, std::shared_ptr<const PageCompiler> compiler,
             FeatureGate::ListDevices list_devices);
  OpenDevice(const OpenDevice&) = delete;
  OpenDevice& operator=(const OpenDevice&) = delete;
  ~OpenDevice();

  const bool is_checked;
  FeatureGate features;
  const std::shared_ptr<Log> log;
  const std::unique_ptr<Profiler> profiler;  ///< Null unless profiling is on.
  KernelCache kernels;
  StagingPool staging{*engine};
  MemoryPool pool{*engine, description.properties()};
  ClearingQueue clearing{*engine};
  EndedStreams ended_streams;
  std::atomic<int> stream_count = 0;
  std::atomic<bool> has_failed = false;  ///< A wait has thrown DeviceError, so the program knows.
};

}  // namespace kiln::runtime
