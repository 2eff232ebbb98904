#include <algorithm>
#include <cmath>
#include <cstdint>
#include <kiln/export.hpp>

struct Rgba {
  std::uint8_t r, g, b, a;
};

using Source = kiln::View2D<const Rgba>;

/// Beyond an edge, it repeats the pixel there.
Rgba pixel_at(Source source, int x, int y) {
  return source[{std::clamp(x, 0, source.extent().x - 1), std::clamp(y, 0, source.extent().y - 1)}];
}

std::uint8_t to_byte(float value) {
  return static_cast<std::uint8_t>(std::min(value + 0.5F, 255.F));
}

void blur(kiln::Index2D at, Source source, kiln::View2D<Rgba> target, int radius) {
  float r = 0, g = 0, b = 0, total = 0;
  for (int y = -radius; y <= radius; ++y) {
    for (int x = -radius; x <= radius; ++x) {
      const float weight = std::exp(-2.F * float(x * x + y * y) / float(radius * radius + 1));
      const Rgba pixel = pixel_at(source, at.x + x, at.y + y);
      r += weight * pixel.r, g += weight * pixel.g, b += weight * pixel.b, total += weight;
    }
  }
  target[at] = {to_byte(r / total), to_byte(g / total), to_byte(b / total), source[at].a};
}

struct Ink {
  float strength;
  float colour[3];
};

/// Draws along the edges in the picture.
void outline(kiln::Index2D at, Source source, kiln::View2D<Rgba> target, Ink ink) {
  const auto light = [&](int x, int y) {
    return float(pixel_at(source, at.x + x, at.y + y).g) / 255;
  };
  const float slope = std::hypot(light(1, 0) - light(-1, 0), light(0, 1) - light(0, -1));
  const auto mix = [share = std::min(slope * ink.strength, 1.F)](float from, float to) {
    return to_byte(from + (255 * to - from) * share);
  };
  const Rgba pixel = source[at];
  target[at] = {mix(pixel.r, ink.colour[0]), mix(pixel.g, ink.colour[1]),
                mix(pixel.b, ink.colour[2]), pixel.a};
}

KILN_EXPORT(blur, outline);
