#pragma once

#include <string>
#include <vector>

#include "backends/opencl/api.hpp"
#include "kiln/device.hpp"
#include "runtime/backend.hpp"
#include "targets/opencl/target.hpp"

namespace kiln::opencl {

struct DeviceInfo {
  cl_platform_id platform = nullptr;
  cl_device_id id = nullptr;
  DeviceProperties properties;
  Target target;
  runtime::GroupShape group_axis_limits{};
  std::uint64_t largest_allocation = 0;
  std::string build_options;
  std::string newer_build_options;  ///< For a kernel that uses sub-groups or device fences.
};

/// The devices that kiln can use, of every platform that answers. If there are none, throws
/// BackendUnavailable with what was wrong with each.
std::vector<DeviceInfo> find_devices(const Api& api);

}  // namespace kiln::opencl
