#pragma once

#include <cstdint>

namespace kiln {

/// The axes along which a Fourier transform runs. The view's other axes make a batch, so `x`
/// transforms each row by itself.
enum class FftAxes : std::uint8_t { all = 0, x = 1, y = 2, z = 4, xy = 3, xz = 5, yz = 6 };

}  // namespace kiln
