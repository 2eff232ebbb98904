#pragma once

#include <memory>

#include "backends/webgpu/gpu.hpp"
#include "backends/webgpu/native/device.hpp"

namespace kiln::webgpu {

std::unique_ptr<Gpu> make_gpu(NativeDevice device, bool is_software);

}  // namespace kiln::webgpu
