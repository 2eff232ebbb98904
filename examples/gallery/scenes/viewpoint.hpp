#pragma once

#include <array>
#include <string>
#include <string_view>

namespace gallery {

/// Where a scene is seen from, which is the setting `view`. For a flat scene it is the x and y of
/// the middle and a radius, and for an orbit it is a bearing, an elevation and a distance.
using Viewpoint = std::array<double, 3>;

/// With commas between the numbers, and the fewest digits that read back as the same doubles.
std::string to_text(const Viewpoint& viewpoint);

/// Throws std::invalid_argument unless the text is three finite numbers.
Viewpoint read_viewpoint(std::string_view text);

/// Throws std::invalid_argument if that part of a viewpoint is out of range.
void require_within(std::string_view part, double value, double least, double most);

}  // namespace gallery
