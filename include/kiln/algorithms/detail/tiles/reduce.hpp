// Each group folds one tile, and the totals are then folded in the same way. So the order of the
// steps depends on the input's size alone, and floats give the same result in every run.
#pragma once

#include <cstdint>

#include "kiln/algorithms/detail/sequences.hpp"
#include "kiln/algorithms/detail/tiles/tile.hpp"
#include "kiln/detail/folds.hpp"

namespace kiln::detail::tiles {

template <class T>
[[gnu::always_inline]] inline T fold_run(const Tile& tile, const Items<T>& items, int iteration,
                                         const auto& combine) {
  T fold = items[tile.item(iteration)];
  for (int step = 1; step < tile.run(); ++step) {
    if (tile.has(iteration, step)) fold = combine(fold, items[tile.item(iteration, step)]);
  }
  return fold;
}

/// Folds a warp's stretch in order. `observe(iteration, earlier, through)` is told the fold of the
/// earlier iterations, if there are any, and that of this iteration as far as this lane.
template <class T>
[[gnu::always_inline]] inline T fold_stretch(const Tile& tile, const Items<T>& items,
                                             const auto& combine, auto observe) {
  T fold = items[0];
  for (int iteration = 0; iteration < tile.iterations(); ++iteration) {
    const int lanes = tile.lanes_in(iteration);
    const T through = fold_through_lane(fold_run(tile, items, iteration, combine), combine, lanes);
    observe(iteration, fold, through);
    const T total = warp::shuffle(through, lanes - 1);
    if (iteration == 0) {
      fold = total;
    } else if (lanes > 0) {
      fold = combine(fold, total);
    }
  }
  return fold;
}

/// The same where order does not matter, so that the lanes meet only once.
template <class T>
[[gnu::always_inline]] inline T fold_stretch_in_any_order(const Tile& tile, const Items<T>& items,
                                                          const auto& combine) {
  T fold = fold_run(tile, items, 0, combine);
  for (int iteration = 1; iteration < tile.iterations(); ++iteration) {
    const T run = fold_run(tile, items, iteration, combine);
    if (tile.has(iteration)) fold = combine(fold, run);
  }
  const int lanes = tile.lanes_in(0);
  return warp::shuffle(fold_through_lane(fold, combine, lanes), lanes - 1);
}

template <class T, class Op>
[[gnu::always_inline]] inline T fold_tile(const Tile& tile, const Items<T>& items,
                                          const Op& combine) {
  const T stretch = [&]() __attribute__((always_inline)) {
    if constexpr (Op::commutes) {
      return fold_stretch_in_any_order(tile, items, combine);
    } else {
      return fold_stretch(tile, items, combine, [](int, const T&, const T&) {});
    }
  }();
  return fold_warps(stretch, combine, tile.warps()).all;
}

template <class T, class Source, class Op>
KILN_DETAIL_COOPERATES void reduce_tile(const Source& source, View<T> totals,
                                        const Initial<T>& initial, const Op& combine,
                                        const TileShape& shape) {
  const Tile tile(shape, grid::index().x, source.size());
  const T total = fold_tile(tile, Items<T>(tile, source), combine);
  if (group::index().x == 0) totals[grid::index().x] = initial ? combine(*initial, total) : total;
}

/// The fold of each tile.
template <class T, class Source, class Op>
View<T> totals_of_tiles(Job& job, const Source& source, const Op& combine, const TileShape& shape) {
  const View<T> totals = job.scratch<T>(count_of_parts(source.size(), shape.size()));
  job.launch<reduce_tile<T, Source, Op>>(shape.groups(totals.size()), source, totals, Initial<T>(),
                                         combine, shape);
  return totals;
}

template <class T, class Source, class Op>
void reduce(Job& job, const Source& source, View<T> result, const Initial<T>& initial,
            const Op& combine) {
  const TilesTuning& tuning = job.tuning().tiles;
  const auto shape =
      TileShape::of<T>(is_contiguous<Source> ? tuning.reduce : tuning.computed_reduce);
  if (source.size() <= shape.size()) {
    job.launch<reduce_tile<T, Source, Op>>(shape.groups(1), source, result, initial, combine,
                                           shape);
  } else {
    const View<const T> totals = totals_of_tiles<T>(job, source, combine, shape);
    tiles::reduce(job, totals, result, initial, combine);
  }
}

}  // namespace kiln::detail::tiles
