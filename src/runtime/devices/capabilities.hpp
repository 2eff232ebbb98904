// Matching what kernels need to what devices have.
#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "kiln/requirements.hpp"
#include "runtime/kernel_registry.hpp"

namespace kiln::runtime {

/// Such as "lacks doubles, and has groups of 256 threads, not 1024". Empty if the device will do.
std::string describe_shortfall(const Device& device, const Requirements& requirements);

/// A sentence that names those of `devices` that meet the requirements.
std::string describe_alternatives(const std::vector<Device>& devices,
                                  const Requirements& requirements);

/// Keeps kernels off a device that lacks a feature which they use. Any thread may use it.
class FeatureGate {
 public:
  /// It is called only to word an error, since it loads every driver.
  using ListDevices = std::function<std::vector<Device>()>;

  FeatureGate(const Device& device, ListDevices list_devices)
      : device_(device), list_devices_(std::move(list_devices)) {}

  /// Throws UnsupportedFeature.
  void check(const RegisteredKernel& kernel);

 private:
  const Device& device_;
  ListDevices list_devices_;
  std::mutex mutex_;
  std::unordered_set<const RegisteredKernel*> passed_;
};

}  // namespace kiln::runtime
