#define FMT_HEADER_ONLY
#if defined(__EMSCRIPTEN__)
// A page would download all of <locale>, and arithmetic of 128 bits, for formats that kiln never
// uses.
#define FMT_STATIC_THOUSANDS_SEPARATOR ','
#define FMT_USE_LONG_DOUBLE 0
#endif
#include "support/format.hpp"

#include <fmt/format.h>

namespace kiln {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

}  // namespace kiln
