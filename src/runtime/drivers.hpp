// The run time's one link to the back ends. src/backends/drivers.cpp defines it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/backend.hpp"

namespace kiln::runtime {

struct DriverSettings {
  /// Where to seek the CPU module, in order. A function, since only one driver should pay for it.
  std::function<std::vector<std::string>()> cpu_module_paths;
  /// Likewise. An empty path stands for the program itself.
  std::function<std::vector<std::string>()> wgpu_library_paths{};
  /// If set, the driver has only this device, which other code has opened.
  void* adopted_device = nullptr;
  /// The most workers that a wasm accelerator gets, if that is not one for each core.
  std::optional<int> wasm_workers{};
};

/// Throws BackendUnavailable for a back end that this build does not have.
std::unique_ptr<Driver> make_driver(Backend backend, const DriverSettings& settings);

}  // namespace kiln::runtime
