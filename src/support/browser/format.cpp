// {fmt}'s implementation would be a tenth of a page's download. So numbers go to snprintf, which
// kernels' prints need anyway. It reads the options that kiln uses, such as `#x`, `016X` and `.3f`.
#include "support/format.hpp"

#include <array>
#include <cstdio>
#include <type_traits>

#include "support/internal_error.hpp"

namespace kiln {
namespace {

std::string printed(std::string_view options, const char* length, char type, auto number) {
  if (!options.empty() && options.back() >= 'A') {
    type = options.back();
    options.remove_suffix(1);
  }
  std::array<char, 400> digits{};
  const std::string pattern = "%" + std::string(options) + length + type;
  std::snprintf(digits.data(), digits.size(), pattern.c_str(), number);
  return digits.data();
}

template <class T>
std::string spelled(T value, std::string_view options) {
  if constexpr (std::is_same_v<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_same_v<T, char> || std::is_same_v<T, const char*>) {
    return std::string() + value;
  } else if constexpr (std::is_same_v<T, fmt::string_view>) {
    return {value.data(), value.size()};
  } else if constexpr (std::is_floating_point_v<T>) {
    const char* exact = std::is_same_v<T, float> ? ".9" : ".17";
    return printed(options.empty() ? exact : options, "", 'g', static_cast<double>(value));
  } else if constexpr (std::is_integral_v<T>) {
    return printed(options, "ll", std::is_signed_v<T> ? 'd' : 'u', static_cast<long long>(value));
  } else {
    throw InternalError("a page cannot format this type");
  }
}

}  // namespace

/// The compiler has checked the pattern. No position in it has two digits.
std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments) {
  std::string text;
  int next = 0;
  for (std::string_view rest(pattern.data(), pattern.size()); !rest.empty();
       rest.remove_prefix(1)) {
    if (rest.starts_with("{{") || rest.starts_with("}}")) {
      rest.remove_prefix(1);
    } else if (rest.front() == '{') {
      const std::string_view field = rest.substr(1, rest.find('}') - 1);
      const std::size_t colon = field.find(':');
      const std::string_view options =
          colon == std::string_view::npos ? "" : field.substr(colon + 1);
      const int position = field.empty() || colon == 0 ? next++ : field.front() - '0';
      text += fmt::visit_format_arg([&](auto value) { return spelled(value, options); },
                                    arguments.get(position));
      rest.remove_prefix(field.size() + 1);
      continue;
    }
    text += rest.front();
  }
  return text;
}

}  // namespace kiln
