#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "backends/webgpu/native/api.hpp"

namespace kiln::webgpu {

struct Failure {
  std::string message;
  bool is_out_of_memory = false;

  [[noreturn]] void raise() const;
};

/// A WGPUDevice, and the means to hear of its errors. wgpu-native ends the process for one that
/// nothing captures, and for any in a submission.
class NativeDevice {
 public:
  /// Opens the adapter with all of its limits, and these features.
  NativeDevice(const Api& its_api, WGPUAdapter adapter,
               const std::vector<WGPUFeatureName>& features);
  /// Shares a device that other code has opened.
  NativeDevice(const Api& its_api, WGPUDevice device);

  WGPUDevice get() const { return device_.get(); }

  /// The first error in `calls`, which says that WebGPU could not do `action`.
  std::optional<Failure> attempt(std::string_view action, const std::function<void()>& calls) const;
  /// The same, but it throws.
  void check(std::string_view action, const std::function<void()>& calls) const;

  /// Throws DeviceLost if the device is known to be lost.
  void check_alive() const;
  /// The same, but it asks the device.
  void probe() const;

  Owned<WGPUBuffer> create_buffer(std::uint64_t bytes, WGPUBufferUsage usage) const;
  bool has_made(WGPUBuffer buffer) const;

  const Api api;

 private:
  Owned<WGPUDevice> device_;
  mutable bool is_lost_ = false;
};

}  // namespace kiln::webgpu
