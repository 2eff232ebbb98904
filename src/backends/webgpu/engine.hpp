#pragma once

#include <memory>

#include "backends/webgpu/gpu.hpp"

namespace kiln::webgpu {

DeviceProperties properties_of(const AdapterInfo& adapter);

std::unique_ptr<runtime::Engine> make_engine(std::unique_ptr<Gpu> gpu, const AdapterInfo& adapter);

}  // namespace kiln::webgpu
