#define FMT_HEADER_ONLY
#include "support/format.hpp"

#include <fmt/format.h>

namespace kiln {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

}  // namespace kiln
