// How a length is split.
#pragma once

#include <cstdint>
#include <vector>

namespace kiln::detail::fourier {

using Factors = std::vector<std::int64_t>;

/// Whether there is a butterfly for each of its prime factors.
bool is_smooth(std::int64_t length);

/// The least length from `least` on that is a power of two, or three or five times one.
std::int64_t quick_length(std::int64_t least);

/// Splits a smooth length into as few radices as there can be, as even as can be, the largest
/// first. Only a prime exceeds `largest`.
Factors radices_of(std::int64_t length, int largest);

/// Splits a smooth length into `fewest` or more even parts, the largest first. Only a prime exceeds
/// `longest`, and none is 1.
Factors parts_of(std::int64_t length, std::int64_t longest, int fewest);

}  // namespace kiln::detail::fourier
