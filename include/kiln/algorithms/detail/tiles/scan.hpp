// Each group scans one tile, starting from the fold of those before it.
//
// It looks back for that, if the device can, and reads the input once. Other devices first fold
// each tile and scan the totals.
#pragma once

#include <concepts>
#include <cstdint>

#include "kiln/algorithms/detail/tiles/look_back.hpp"
#include "kiln/algorithms/detail/tiles/reduce.hpp"

namespace kiln::detail::tiles {

/// Stands in for a LookBack, with the inclusive scan of the tiles' totals.
template <class T>
struct ScannedTotals {
  View<const T> totals;

  int take_tile() const { return grid::index().x; }
  T before(int tile, const T& total, const auto& /*combine*/) const {
    return tile == 0 ? total : totals[tile - 1];
  }
};

/// A source may give a `padding()`, which its operator can take after any element. That fills the
/// last tile, and spares every step the question of whether it has an element.
template <class Source>
concept IsPadded = requires { Source::padding(); };

template <class T, class Source, class Sink, class Op, class Tiles>
KILN_DETAIL_COOPERATES void scan_tile(const Source& source, const Sink& sink,
                                      const Initial<T>& initial, const Op& combine,
                                      const Tiles& tiles, const TileShape& shape) {
  const int number = tiles.take_tile();
  const Tile given(shape, number, source.size());
  const Items<T> items(given, source, [] {
    if constexpr (IsPadded<Source>) {
      return Source::padding();
    } else {
      return filler<T>();
    }
  });
  const Tile tile = IsPadded<Source> ? given.padded() : given;

  Items<T> before_run;  // Within the warp's stretch.
  const T stretch = fold_stretch(tile, items, combine,
                                 [&](int iteration, const T& earlier, const T& through)
                                     __attribute__((always_inline)) {
                                       const T before_lane = warp::shuffle_up(through, 1);
                                       Running<T> before{earlier, iteration > 0};
                                       if (warp::lane() > 0 && tile.has(iteration))
                                         before.append(before_lane, combine);
                                       before_run.set(iteration, before.value);
                                     });
  const WarpFolds<T> warps = fold_warps(stretch, combine, tile.warps());
  const T before_tile = tiles.before(number, warps.all, combine);

  Running<T> before_stretch{initial ? *initial : before_tile, static_cast<bool>(initial)};
  if (number > 0) before_stretch.append(before_tile, combine);
  if (warp_index() > 0 && tile.has(0)) before_stretch.append(warps.before, combine);

  Running<T> running = before_stretch;
  given.for_each([&](int iteration, int step) {
    if (step == 0) {
      running = before_stretch;
      if (iteration > 0 || warp::lane() > 0) running.append(before_run[iteration], combine);
    }
    const T exclusive = running.value;
    running.append(items[tile.item(iteration, step)], combine);
    sink(tile.index(iteration, step), initial ? exclusive : running.value);
  });
}

template <class T, class Source, class Sink, class Op>
void scan(Job& job, const Source& source, const Sink& sink, const Initial<T>& initial,
          const Op& combine, const TileShape& shape) {
  const std::int64_t count = count_of_parts(source.size(), shape.size());
  const auto launch = [&]<class Tiles>(const Tiles& tiles) {
    job.launch<scan_tile<T, Source, Sink, Op, Tiles>>(shape.groups(count), source, sink, initial,
                                                      combine, tiles, shape);
  };
  if constexpr (may_look_back) {
    if (job.tuning().tiles.looks_back && count > 1) return launch(LookBack<T>(job, count));
  }
  View<T> totals;
  if (count > 1) {
    totals = totals_of_tiles<T>(job, source, combine, shape);
    tiles::scan(job, View<const T>(totals), StoredIn<View<T>>{totals}, Initial<T>(), combine,
                TileShape::of<T>(job.tuning().tiles.scan));
  }
  launch(ScannedTotals<T>{totals});
}

template <class T, class Source>
void scan(Job& job, const Source& source, const auto& sink, const Initial<T>& initial,
          const auto& combine) {
  const TilesTuning& tuning = job.tuning().tiles;
  using Read = ReadBy<T, Source>;
  const auto shape = TileShape::of<Read>(std::same_as<Read, T> ? tuning.scan : tuning.marked_scan);
  tiles::scan(job, source, sink, initial, combine, shape);
}

}  // namespace kiln::detail::tiles
