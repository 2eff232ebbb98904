#pragma once

#include <memory>

#include "backends/webgpu/gpu.hpp"

namespace kiln::webgpu {

inline constexpr runtime::Quirks possible_quirks{
    .cuts_loops = true, .alters_fma = true, .scatters_lanes = true};

DeviceProperties properties_of(const AdapterInfo& adapter);

std::unique_ptr<runtime::Engine> make_engine(std::unique_ptr<Gpu> gpu, const AdapterInfo& adapter);

}  // namespace kiln::webgpu
