#pragma once

#include <memory>

#include "backends/webgpu/gpu.hpp"

namespace kiln::webgpu {

/// On the device that a settled request has found.
std::unique_ptr<Gpu> make_gpu(Handle request);

}  // namespace kiln::webgpu
