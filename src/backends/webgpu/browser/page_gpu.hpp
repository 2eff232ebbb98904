#pragma once

#include <memory>

#include "backends/webgpu/gpu.hpp"

namespace kiln::webgpu {

/// On the device that a settled request has found.
std::unique_ptr<Gpu> make_gpu(Handle request);

/// The KilnQueue of one that `make_gpu` gave. Throws DeviceLost.
Handle live_queue_of(const Gpu& gpu);

}  // namespace kiln::webgpu
