// Kernels of the kinds that programs have, each written the plain way. All read `in` and write
// `out`, which hold `side` rows of `side` elements unless the kernel says otherwise.
#pragma once

#include <algorithm>
#include <cstdint>
#include <kiln/kernel.hpp>

#include "../workloads/black_scholes.hpp"
#include "../workloads/grey.hpp"

namespace bench::kernels {

using kiln::Index1D;
using kiln::Index2D;
using kiln::View;
using Byte = std::uint8_t;

inline void fill(Index1D i, int side, View<const int> /*in*/, View<int> out) { out[i] = side; }

template <class T>
void saxpy(Index1D i, int side, View<const T> in, View<T> out) {
  out[i] = static_cast<T>(side) * in[i] + out[i];
}

inline void shifted_saxpy(Index1D i, int side, View<const float> in, View<float> out) {
  out[i + 1] = static_cast<float>(side) * in[i + 2] + out[i + 1];
}

/// Each input and each output has a quarter of its buffer.
inline void black_scholes(Index1D i, int side, View<const float> in, View<float> out) {
  const int quarter = side * side / 4;
  const Prices prices = price({0.02F, 0.3F}, in[i], in[quarter + i], in[2 * quarter + i]);
  out[i] = prices.call;
  out[quarter + i] = prices.put;
}

struct Point {
  float x, y, z;
};

inline void move_points(Index1D i, int /*side*/, View<const Point> in, View<Point> out) {
  out[i] = {out[i].x + in[i].x, out[i].y + in[i].y, out[i].z + in[i].z};
}

inline void look_up(Index1D i, int /*side*/, View<const int> in, View<int> out) {
  out[i] = in[in[i] & 0xFFF];
}

inline void keep_large(Index1D i, int /*side*/, View<const float> in, View<float> out) {
  if (in[i] > 1.5F) out[i] = in[i];
}

inline void invert(Index1D i, int /*side*/, View<const Byte> in, View<Byte> out) {
  out[i] = static_cast<Byte>(255 - in[i]);
}

inline void grey(Index1D i, int /*side*/, View<const Rgba> in, View<Byte> out) {
  out[i] = brightness(in[i]);
}

inline void stencil(Index2D at, int side, View<const float> in, View<float> out) {
  if (at.x == 0 || at.y == 0 || at.x == side - 1 || at.y == side - 1) return;
  const int i = at.y * side + at.x;
  out[i] = 0.2F * (in[i] + in[i - 1] + in[i + 1] + in[i - side] + in[i + side]);
}

inline void flat_stencil(Index1D i, int side, View<const float> in, View<float> out) {
  stencil({i % side, i / side}, side, in, out);
}

/// On a torus.
inline void life(Index2D at, int side, View<const Byte> in, View<Byte> out) {
  int alive = 0;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      alive += in[(at.y + dy + side) % side * side + (at.x + dx + side) % side] & 1;
    }
  }
  const int i = at.y * side + at.x;
  out[i] = alive == 3 || (alive == 4 && (in[i] & 1) != 0) ? 1 : 0;
}

template <int radius>
void blur(Index2D at, int side, View<const Byte> in, View<Byte> out) {
  int sum = 0;
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; ++dx) {
      sum += in[std::clamp(at.y + dy, 0, side - 1) * side + std::clamp(at.x + dx, 0, side - 1)];
    }
  }
  out[at.y * side + at.x] = static_cast<Byte>(sum / ((2 * radius + 1) * (2 * radius + 1)));
}

/// Leaves out what lies past an edge.
inline void guarded_blur(Index2D at, int side, View<const Byte> in, View<Byte> out) {
  int sum = 0;
  for (int y = at.y - 2; y <= at.y + 2; ++y) {
    for (int x = at.x - 2; x <= at.x + 2; ++x) {
      if (x >= 0 && x < side && y >= 0 && y < side) sum += in[y * side + x];
    }
  }
  out[at.y * side + at.x] = static_cast<Byte>(sum / 25);
}

/// A cube of cells.
inline void diffuse(kiln::Index3D at, int side, View<const float> in, View<float> out) {
  if (std::min({at.x, at.y, at.z}) == 0 || std::max({at.x, at.y, at.z}) == side - 1) return;
  const int plane = side * side;
  const int i = at.z * plane + at.y * side + at.x;
  out[i] = in[i - 1] + in[i + 1] + in[i - side] + in[i + side] + in[i - plane] + in[i + plane];
}

inline void transpose(Index2D at, int side, View<const float> in, View<float> out) {
  out[at.x * side + at.y] = in[at.y * side + at.x];
}

inline void square_matrix(Index2D at, int side, View<const float> in, View<float> out) {
  float sum = 0;
  for (int k = 0; k < side; ++k) sum += in[at.y * side + k] * in[k * side + at.x];
  out[at.y * side + at.x] = sum;
}

}  // namespace bench::kernels
