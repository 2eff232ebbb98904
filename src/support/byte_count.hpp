#pragma once

#include <cstdint>
#include <string_view>

namespace kiln {

/// The value of an environment variable such as 500000, 64K, 64M or 2G. Throws InvalidArgument.
std::int64_t parse_byte_count(std::string_view variable, std::string_view value);

}  // namespace kiln
