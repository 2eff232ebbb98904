#include "viewpoint.hpp"

#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

namespace gallery {

std::string to_text(const Viewpoint& viewpoint) {
  std::string text;
  for (const double number : viewpoint) {
    std::array<char, 32> digits{};
    char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
    text.append(text.empty() ? "" : ",").append(digits.data(), end);
  }
  return text;
}

Viewpoint read_viewpoint(std::string_view text) {
  const std::string terminated(text);
  const char* next = terminated.c_str();
  Viewpoint viewpoint{};
  for (double& number : viewpoint) {
    char* end = nullptr;
    number = std::strtod(next, &end);  // Emscripten has no from_chars for doubles.
    const char separator = &number == &viewpoint.back() ? '\0' : ',';
    if (end == next || *end != separator || !std::isfinite(number)) {
      throw std::invalid_argument("view needs three numbers with commas between them, not '" +
                                  terminated + "'");
    }
    next = end + 1;
  }
  return viewpoint;
}

void require_within(std::string_view part, double value, double least, double most) {
  if (value >= least && value <= most) return;
  std::array<char, 80> range{};
  std::snprintf(range.data(), range.size(), " must be from %g to %g, not %g", least, most, value);
  throw std::invalid_argument("the view's " + std::string(part) + range.data());
}

}  // namespace gallery
