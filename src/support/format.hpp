// Text formatting. Only native/format.cpp compiles {fmt}'s implementation, which keeps other files
// quick to build and programs free of a shared library.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace kiln {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

struct Format {
  template <class... Args>
  std::string operator()(fmt::format_string<Args...> pattern, Args&&... args) const {
    return format_arguments(pattern, fmt::make_format_args(args...));
  }
};

/// An object, so that a call with a std::string does not find std::format too.
inline constexpr Format format;

/// The text of each item, with `separator` between them.
template <class Range, class Spell>
std::string join(const Range& items, std::string_view separator, Spell spell) {
  std::string text;
  std::string_view before;
  for (const auto& item : items) {
    text += before;
    text += spell(item);
    before = separator;
  }
  return text;
}

template <class Range>
std::string join(const Range& texts, std::string_view separator) {
  return join(texts, separator, [](std::string_view text) { return text; });
}

}  // namespace kiln
