#pragma once

#include <string>

#include "backends/cuda/api.hpp"

namespace kiln::cuda {

/// Throws OutOfMemory, DeviceLost or DeviceError, as the status demands, and adds what to do.
[[noreturn]] void throw_failure(Status status, const std::string& message);

}  // namespace kiln::cuda
