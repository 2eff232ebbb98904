#include "support/byte_count.hpp"

#include <charconv>

#include "kiln/error.hpp"
#include "support/format.hpp"

namespace kiln {

std::int64_t parse_byte_count(std::string_view variable, std::string_view value) {
  std::int64_t count = 0;
  const auto [rest, error] = std::from_chars(value.data(), value.data() + value.size(), count);
  int shift = 0;
  for (const std::string_view unit : {"", "K", "M", "G"}) {
    if (error == std::errc{} && value.substr(rest - value.data()) == unit && count >= 0 &&
        count <= INT64_MAX >> shift) {
      return count << shift;
    }
    shift += 10;
  }
  throw InvalidArgument(
      format("{} is '{}': use a count of bytes, such as 500000, 64M or 2G", variable, value));
}

}  // namespace kiln
