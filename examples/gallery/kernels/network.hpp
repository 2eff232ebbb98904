// A small neural network learns a picture: it takes a point, and gives the colour there. Its layers
// are matrix products, and these are the small steps between them.
#pragma once

#include <algorithm>
#include <cmath>
#include <kiln/kernel.hpp>

#include "random.hpp"
#include "tile.hpp"
#include "vector.hpp"

namespace gallery::network {

using kiln::Index1D;
using kiln::Index2D;
using kiln::View;
using kiln::View2D;

/// What it is to learn: a sunset over hills and a lake, for x and y from -1 to 1.
inline Colour painting(Vec2 point) {
  const float height = std::abs(point.y + 0.3f) - 0.3f;  // The lake mirrors the rest.
  const float x = point.x + (point.y < -0.3f ? 0.02f * std::sin(38 * point.y) : 0);
  Colour colour =
      mix(Colour{1, 0.5f, 0.2f}, Colour{0.12f, 0.2f, 0.55f}, smoothstep(-0.2f, 0.9f, height));
  if (length(Vec2{x - 0.3f, height - 0.22f}) < 0.22f) colour = {1, 0.92f, 0.6f};
  if (height < 0.05f + 0.13f * std::sin(3.1f * x + 3.5f) + 0.04f * std::sin(11 * x))
    colour = {0.42f, 0.18f, 0.36f};
  if (height < -0.16f + 0.09f * std::sin(4.3f * x) + 0.02f * std::sin(17 * x))
    colour = {0.1f, 0.08f, 0.2f};
  return point.y < -0.3f ? colour * Colour{0.55f, 0.7f, 0.85f} : colour;
}

/// The network sees a point as waves of many directions and lengths. In every layer the first
/// number is 1, so that the next layer's first row of weights is its biases.
inline float feature(Vec2 point, int index) {
  Random random(index, 1);
  const Vec2 wave = random.in_disc() * (0.4f * static_cast<float>(index));
  return index == 0 ? 1 : std::sin(dot(wave, point) + random.between(-pi, pi));
}

/// Each step of training has other points.
inline Vec2 example(int index, int step) {
  Random random(index, step);
  const float x = random.between(-1, 1);
  return {x, random.between(-1, 1)};
}

inline void describe_examples(Index2D at, int step, View2D<float> features) {
  features[at] = feature(example(at.y, step), at.x);
}

/// The same for the points of a square grid, which is what the page shows.
inline void describe_grid(Index2D at, int side, View2D<float> features) {
  const auto along = [&](int index) {
    return (2 * static_cast<float>(index) + 1) / static_cast<float>(side) - 1;
  };
  features[at] = feature({along(at.y % side), along(at.y / side)}, at.x);
}

/// Finishes a hidden layer's product.
struct Activate {
  float operator()(float sum, Index2D at) const { return at.x == 0 ? 1 : std::max(sum, 0.f); }
};

/// Finishes the product that takes errors back to a layer. A unit that was off is not to blame.
struct Blame {
  View2D<const float> activity;

  float operator()(float sum, Index2D at) const { return at.x > 0 && activity[at] > 0 ? sum : 0; }
};

/// Turns the network's answers into their errors.
inline void compare(Index2D at, int step, View2D<float> answers) {
  const Colour wanted = painting(example(at.y, step));
  answers[at] -= at.x == 0 ? wanted.x : at.x == 1 ? wanted.y : wanted.z;
}

/// Running means of a weight's gradient, and of its square.
struct Moments {
  float mean = 0, mean_square = 0;
};

/// A step of Adam, by Kingma and Ba.
inline void improve(Index1D i, float rate, View<const float> gradients, View<Moments> moments,
                    View<float> weights) {
  const Moments next{mix(gradients[i], moments[i].mean, 0.9f),
                     mix(square(gradients[i]), moments[i].mean_square, 0.99f)};
  moments[i] = next;
  weights[i] -= rate * next.mean / (std::sqrt(next.mean_square) + 1e-2f);
}

struct Progress {
  View2D<const float> answers;  ///< A row for each point of the grid.
  int side;
  View<const float> errors;  ///< The sum of their squares at the latest steps, as a ring.
  int steps;

  Colour answer(Vec2 point) const {
    const auto scaled = [&](float x) {
      return std::clamp((x + 1) * 0.5f * static_cast<float>(side) - 0.5f, 0.f,
                        static_cast<float>(side) - 1.001f);
    };
    const Vec2 place{scaled(point.x), scaled(point.y)};
    const Index2D cell{static_cast<int>(place.x), static_cast<int>(place.y)};
    const auto at = [&](int right, int up) {
      const int row = (cell.y + up) * side + cell.x + right;
      return Colour{answers[{0, row}], answers[{1, row}], answers[{2, row}]};
    };
    const auto across = [&](int up) {
      return mix(at(0, up), at(1, up), place.x - static_cast<float>(cell.x));
    };
    return mix(across(0), across(1), place.y - static_cast<float>(cell.y));
  }

  /// A chart of the errors, from 1000 at the top to 0.1.
  Colour chart(Vec2 point) const {
    const auto kept = static_cast<int>(errors.size());
    const int shown = std::clamp(steps, kept / 8, kept);
    const int step = std::max(steps - kept, 0) +
                     static_cast<int>((point.x + 1) * 0.5f * static_cast<float>(shown));
    const bool is_below = step < steps && 2 * point.y + 1 < std::log10(errors[step % kept]);
    return is_below ? Colour{0.9f, 0.55f, 0.3f} : Colour{0.2f, 0.2f, 0.24f};
  }
};

/// Shows the network's picture, and beside it the painting and the chart.
inline void show_learning(Index2D at, Tile tile, Vec2 centre, float radius, Progress progress,
                          View2D<Light> samples) {
  const Vec2 point = centre + tile.point(at) * radius;
  const auto within = [&](Vec2 middle, float size) { return (point - middle) * (1 / size); };
  const auto is_inside = [](Vec2 own) { return std::max(std::abs(own.x), std::abs(own.y)) < 1; };
  Colour colour{0.08f, 0.08f, 0.1f};
  if (const Vec2 own = within({-0.5f, 0}, 0.96f); is_inside(own)) colour = progress.answer(own);
  if (const Vec2 own = within({1, 0.5f}, 0.46f); is_inside(own)) colour = painting(own);
  if (const Vec2 own = within({1, -0.5f}, 0.46f); is_inside(own)) colour = progress.chart(own);
  samples[at] = Light(colour * max(colour, {}));  // From how it looks to how much light it is.
}

}  // namespace gallery::network
