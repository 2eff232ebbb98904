// Attention in one kernel: softmax(Q K^T / sqrt(width)) V, with no matrix of scores in memory.
#pragma once

#include <cmath>
#include <functional>
#include <kiln/kiln.hpp>
#include <kiln/tile.hpp>
#include <numbers>

namespace attention {

using kiln::BFloat16;
using Heads = kiln::View3D<const BFloat16>;  // x is a feature, y a token and z a head.

/// A group takes `rows` queries, and goes through the keys `step` at a time.
template <int width, int rows, int step>
void attend(Heads q, Heads k, Heads v, kiln::View3D<BFloat16> out) {
  const int head = kiln::grid::index().y;
  const int length = k.extent().y;
  const kiln::Index2D corner{0, kiln::grid::index().x * rows};
  const kiln::Panel<BFloat16, rows, width> queries(q.slice_z(head), corner);
  kiln::Panel<BFloat16, width, step> keys(k.slice_z(head).transposed());
  kiln::Panel<BFloat16, step, width> values(v.slice_z(head));

  // Each weight is relative to the greatest score so far in its row, so none overflows.
  const float scale = std::numbers::log2e_v<float> / std::sqrt(float{width});
  const auto weigh = [=](float score, float top) { return std::exp2(score * scale - top * scale); };
  const auto greater = [](float a, float b) { return std::fmax(a, b); };
  kiln::Tile<float, rows, width> sums;
  kiln::Tile<float, rows, 1> totals, tops(-INFINITY);

  for (int first = 0; first < length; first += step) {
    kiln::Tile<float, rows, step> scores;
    scores.multiply_add(queries, keys);
    keys.move_to({first + step, 0});
    if (first + step > length) {
      const auto mask = [&](float s, kiln::Index2D p) {
        return first + p.x < length ? s : -INFINITY;
      };
      scores = map_tiles(mask, scores);
    }

    const auto new_tops = map_tiles(greater, tops, scores.reduce_rows(greater));
    const auto weights = map_tiles(weigh, scores, new_tops);
    const auto fades = map_tiles(weigh, tops, new_tops);
    tops = new_tops;
    totals = map_tiles(std::plus(), map_tiles(std::multiplies(), totals, fades),
                       weights.reduce_rows(std::plus()));
    sums = map_tiles(std::multiplies(), sums, fades);
    sums.multiply_add(map_tiles([](float weight) { return BFloat16(weight); }, weights), values);
    values.move_to({0, first + step});
  }
  const auto shares = map_tiles([](float total) { return 1 / total; }, totals);
  map_tiles(std::multiplies(), sums, shares).store(out.slice_z(head), corner);
}

/// Each warp takes 32 of the rows.
template <int width, int rows = 128, int step = 64>
void run(kiln::Queue& on, Heads q, Heads k, Heads v, kiln::View3D<BFloat16> out) {
  const kiln::Groups groups{{(q.extent().y + rows - 1) / rows, q.extent().z}, rows};
  on.launch<attend<width, rows, step>>(groups, q, k, v, out);
}

}  // namespace attention
