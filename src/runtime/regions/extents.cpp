#include "runtime/regions/extents.hpp"

#include <algorithm>
#include <span>

#include "kiln/error.hpp"
#include "support/format.hpp"

namespace kiln {

void detail::throw_count_too_large(std::uint64_t count) {
  throw InvalidArgument(
      format("an extent of {} is more than even LongIndex1D can hold. Was it {} before it became "
             "unsigned?",
             count, static_cast<std::int64_t>(count)));
}

namespace runtime {

std::string describe_extent(const detail::Shape& extent) {
  return join(std::span(extent.axes).first(static_cast<std::size_t>(extent.rank)), " x ",
              [](std::int64_t axis) { return std::to_string(axis); });
}

std::optional<std::int64_t> count_indices(const detail::Shape& extent) {
  if (std::ranges::min(extent.axes) < 0) {
    throw InvalidArgument(
        format("an extent cannot be negative, and this one is {}", describe_extent(extent)));
  }
  std::int64_t count = 1;
  for (const std::int64_t axis : extent.axes) {
    if (__builtin_mul_overflow(count, axis, &count)) return {};
  }
  return count;
}

std::optional<std::size_t> count_bytes(const detail::Shape& extent, std::size_t element_size) {
  const auto count = count_indices(extent);
  std::ptrdiff_t bytes = 0;
  if (!count || __builtin_mul_overflow(*count, element_size, &bytes)) return {};
  return static_cast<std::size_t>(bytes);
}

}  // namespace runtime
}  // namespace kiln
