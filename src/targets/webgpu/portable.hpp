// Orders whose code runs on any WebGPU device, so that a page need not download the compiler before
// its first result.
#pragma once

#include <optional>

#include "targets/common/order.hpp"

namespace kiln::webgpu {

/// Those that a page's device is examined for. It has no doubles.
inline constexpr targets::Quirks quirks_in_browsers{
    .cuts_loops = true, .alters_fma = true, .scatters_lanes = true, .alters_halves = true};

/// See Engine::portable. It keeps all that could change a result: the options, which views share a
/// buffer, and whether the device has a true fma.
std::optional<targets::Order> portable_order(targets::Order order);

}  // namespace kiln::webgpu
