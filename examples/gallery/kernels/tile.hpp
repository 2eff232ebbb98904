// What every scene's kernel is given, and what it gives back.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <kiln/kernel.hpp>

#include "random.hpp"
#include "vector.hpp"

namespace gallery {

/// The part of a picture that one launch samples, once in each pixel.
struct Tile {
  kiln::Index2D picture;  ///< The whole picture's size.
  kiln::Index2D corner;
  int pass = 0;  ///< How many samples each pixel has had.

  float pixel_size() const { return 2 / static_cast<float>(std::min(picture.x, picture.y)); }

  /// Where in the picture to sample. Passes spread evenly over a pixel, which smooths edges.
  Vec2 point(kiln::Index2D at) const {
    const auto shift = [&](std::uint32_t step) {
      return static_cast<float>((step * pass + 0x8000u) & 0xffffu) * 0x1p-16f;
    };
    const kiln::Index2D pixel = corner + at;
    const float x = static_cast<float>(2 * pixel.x - picture.x) * 0.5f + shift(49471);
    const float y = static_cast<float>(2 * pixel.y - picture.y) * 0.5f + shift(37345);
    return Vec2{x, -y} * pixel_size();
  }

  Random random(kiln::Index2D at) const {
    const kiln::Index2D pixel = corner + at;
    return Random(pixel.y * picture.x + pixel.x, pass);
  }
};

/// A colour of any brightness in one word: three 9-bit fractions, and an exponent that they share.
/// WebGL runs a kernel once for each word that it stores, so one word is worth the trouble.
class Light {
 public:
  Light() = default;

  explicit Light(Colour colour) {
    // Written so that a NaN becomes black.
    const auto limit = [](float x) { return x > 0 ? std::min(x, 30000.f) : 0; };
    const Colour safe{limit(colour.x), limit(colour.y), limit(colour.z)};
    const float brightest = std::max(greatest(safe), 0x1p-16f);
    const int exponent = (std::bit_cast<int>(brightest) >> 23) - 111;
    const Colour scaled = min(safe * power_of_two(24 - exponent), {511, 511, 511});
    const auto whole = [](float x) { return static_cast<std::uint32_t>(std::rint(x)); };
    bits_ = whole(scaled.x) | whole(scaled.y) << 9 | whole(scaled.z) << 18 | exponent << 27;
  }

  Colour colour() const {
    const auto fraction = [&](int shift) { return static_cast<float>(bits_ >> shift & 511); };
    return Colour{fraction(0), fraction(9), fraction(18)} *
           power_of_two(static_cast<int>(bits_ >> 27) - 24);
  }

 private:
  static float power_of_two(int exponent) { return std::bit_cast<float>((exponent + 127) << 23); }

  std::uint32_t bits_ = 0;
};

}  // namespace gallery
