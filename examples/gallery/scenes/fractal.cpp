#include "../kernels/fractal.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>

#include "scene.hpp"

namespace gallery::fractal {
namespace {

struct Place {
  double x;
  double y;
  double radius;
};

/// How far steering can go.
constexpr Place least{-2.5, -2, 1e-13};
constexpr Place most{1.5, 2, 2};

constexpr std::array<Place, 4> places{{
    {-0.74531, 0.11269, 0.00078},
    {-0.65, 0, 1.25},
    {-1.768778815, -0.001738885, 2.4e-7},
    {-0.743643887037151, 0.131825904205330, 2.5e-11},
}};

constexpr Colour from_hex(unsigned rgb) {
  const auto channel = [&](int shift) {
    return square(static_cast<float>(rgb >> shift & 255) / 255);
  };
  return {channel(16), channel(8), channel(0)};
}

constexpr Palette palette_of(auto... rgb) { return {{from_hex(rgb)...}}; }

constexpr std::array palettes{
    palette_of(0x14123a, 0x6a1f6e, 0xe8483a, 0xffb347, 0xfff0d0, 0x2a7f9e),
    palette_of(0x08183c, 0x12579c, 0x2fc4d8, 0xf2fbff, 0x7fa6e0, 0x3a2f88),
    palette_of(0x10261f, 0x1f7a5a, 0xb5d96a, 0xfff2c2, 0xd9922e, 0x5c2a1a),
    palette_of(0x26262b, 0x77777f, 0xf4f1ea, 0xb9b4aa, 0xc9281e, 0x4a1512),
};

class Explorer final : public Scene {
 public:
  Traits traits() const override { return {.passes = 8, .patience = 150}; }
  std::vector<Choice*> choices() override { return {&place_, &palette_, &doubles_}; }

  std::vector<Listing> listings() const override {
    return {is_deep() ? listing<mandelbrot<double>>("mandelbrot<double>")
                      : listing<mandelbrot<float>>("mandelbrot<float>")};
  }

  std::string caption() const override {
    std::array<char, 80> text{};
    std::snprintf(text.data(), text.size(), "Zoom %.4g, up to %d rounds in %s",
                  places[1].radius / here().radius, most_rounds(), is_deep() ? "double" : "float");
    return text.data();
  }

  kiln::DoubleMode double_mode() const override {
    using enum kiln::DoubleMode;
    return std::array{float_pair, exact, plain_float}[doubles_.selected];
  }

  double cost() const override { return most_rounds() * (is_deep() ? 30 : 1); }

  /// What is under the pointer stays under it.
  void steer(const Gesture& gesture) override {
    const Place from = here();
    const double radius = std::clamp(from.radius / gesture.zoom, least.radius, most.radius);
    const Vec2 grabbed = gesture.pointer - gesture.drag;
    const double x = from.x + (grabbed.x * from.radius - gesture.pointer.x * radius);
    const double y = from.y + (grabbed.y * from.radius - gesture.pointer.y * radius);
    steered_ = {std::clamp(x, least.x, most.x), std::clamp(y, least.y, most.y), radius};
    place_.selected = Choice::none;
  }

  std::optional<Viewpoint> viewpoint() const override {
    if (place_.selected != Choice::none) return std::nullopt;
    return Viewpoint{steered_.x, steered_.y, steered_.radius};
  }

  void move_to(const Viewpoint& viewpoint) override {
    const auto [x, y, radius] = viewpoint;
    require_within("x", x, least.x, most.x);
    require_within("y", y, least.y, most.y);
    require_within("radius", radius, least.radius, most.radius);
    steered_ = {x, y, radius};
    place_.selected = Choice::none;
  }

  void sample(kiln::Accelerator& gpu, const Tile& tile, kiln::View2D<Light> samples) override {
    is_deep() ? sample_in<double>(gpu, tile, samples) : sample_in<float>(gpu, tile, samples);
  }

 private:
  const Place& here() const {
    return place_.selected == Choice::none ? steered_ : places[place_.selected];
  }

  /// Below this, neighbouring pixels would be the same float.
  bool is_deep() const { return here().radius < 2e-4; }

  int most_rounds() const { return 300 + static_cast<int>(130 * std::log2(2 / here().radius)); }

  template <class Real>
  void sample_in(kiln::Queue& gpu, const Tile& tile, kiln::View2D<Light> samples) const {
    const Region<Real> region{static_cast<Real>(here().x), static_cast<Real>(here().y),
                              static_cast<float>(here().radius), most_rounds()};
    gpu.launch<mandelbrot<Real>>(samples.extent(), tile, region, palettes[palette_.selected],
                                 samples);
  }

  Choice place_{"place", {"seahorses", "whole-set", "julia-island", "abyss"}};
  Choice palette_{"palette", {"ember", "glacier", "forest", "lacquer"}};
  Choice doubles_{"doubles", {"float-pair", "exact", "plain-float"}};
  Place steered_{};
};

}  // namespace
}  // namespace gallery::fractal

std::unique_ptr<gallery::Scene> gallery::make_fractal() {
  return std::make_unique<fractal::Explorer>();
}
