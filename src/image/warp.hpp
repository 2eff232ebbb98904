#pragma once

#include <cstdint>

namespace kiln {

/// On every back end that has warps, however many threads its hardware runs in step.
inline constexpr std::uint32_t threads_in_warp = 32;

}  // namespace kiln
