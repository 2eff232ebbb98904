// Checks on the extents that users give.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "kiln/detail/transfer_types.hpp"

namespace kiln::runtime {

/// "640" or "640 x 480".
std::string describe_extent(const detail::Shape& extent);

/// How many indices it holds, unless that overflows. Throws InvalidArgument if an axis is negative.
std::optional<std::int64_t> count_indices(const detail::Shape& extent);

/// The same for its bytes.
std::optional<std::size_t> count_bytes(const detail::Shape& extent, std::size_t element_size);

}  // namespace kiln::runtime
