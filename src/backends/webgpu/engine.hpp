#pragma once

#include <memory>

#include "backends/webgpu/gpu.hpp"
#include "runtime/tasks/blocking.hpp"

namespace kiln::webgpu {

inline constexpr runtime::Quirks possible_quirks{.cuts_loops = true,
                                                 .alters_fma = true,
                                                 .scatters_lanes = true,
                                                 .alters_doubles = !runtime::in_page,
                                                 .alters_halves = true};

DeviceProperties properties_of(const AdapterInfo& adapter);

std::unique_ptr<runtime::Engine> make_engine(std::unique_ptr<Gpu> gpu, const AdapterInfo& adapter);

}  // namespace kiln::webgpu
