#pragma once

#include <atomic>
#include <memory>
#include <utility>

#include "kiln/device.hpp"
#include "runtime/backend.hpp"
#include "runtime/capabilities.hpp"
#include "runtime/clearing_queue.hpp"
#include "runtime/kernel_cache.hpp"
#include "runtime/log.hpp"
#include "runtime/memory_pool.hpp"
#include "runtime/pinned_memory.hpp"

namespace kiln::runtime {

/// What the streams of one accelerator share. Each member outlives those after it.
struct OpenDevice {
  OpenDevice(Device device, std::shared_ptr<Driver> its_driver, std::shared_ptr<Log> its_log,
             CodeOptions options, FeatureGate::ListDevices list_devices)
      : description(std::move(device)),
        features(description, std::move(list_devices)),
        log(std::move(its_log)),
        driver(std::move(its_driver)),
        engine(driver->open(description.index())),
        kernels(*engine, description.properties(), *log, options) {}

  const Device description;
  FeatureGate features;
  const std::shared_ptr<Log> log;
  const std::shared_ptr<Driver> driver;
  const std::unique_ptr<Engine> engine;
  KernelCache kernels;
  StagingPool staging{*engine};
  MemoryPool pool{*engine, description.properties()};
  ClearingQueue clearing{*engine};
  std::atomic<int> stream_count = 0;
};

}  // namespace kiln::runtime
