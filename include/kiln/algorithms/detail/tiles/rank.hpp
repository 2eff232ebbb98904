// Each lane takes one element in each iteration, so a ballot tells it how many of its neighbours
// are chosen, and those of a warp are stored side by side.
//
// With a look-back that is one launch. Else a first one tests the elements and keeps a bit for
// each, and the tiles' counts are scanned before the second.
#pragma once

#include <bit>
#include <cstdint>
#include <functional>

#include "kiln/algorithms/detail/tiles/scan.hpp"

namespace kiln::detail::tiles {

/// Which of a thread's elements are chosen, by their iterations.
using Choices = std::uint32_t;

using Add = Combine<std::int64_t, std::plus<>>;

template <class T>
[[gnu::always_inline]] inline Choices choose(const Tile& tile, const Items<T>& items,
                                             const auto& test) {
  Choices choices = 0;
  tile.for_each([&](int iteration, int /*step*/) {
    choices |= Choices{test(tile.index(iteration, 0), items[iteration])} << iteration;
  });
  return choices;
}

[[gnu::always_inline]] inline WarpFolds<int> count_chosen(Choices choices) {
  const int count = fold_through_lane(std::popcount(choices), std::plus<>{}, warp::size());
  WarpFolds<int> counts = fold_warps(count, std::plus<>{}, warp_count());
  if (!counts.has_before) counts.before = 0;
  return counts;
}

/// `before` is how many are chosen before the warp's stretch.
template <class T>
[[gnu::always_inline]] inline void give_ranks(const Tile& tile, const Items<T>& items,
                                              Choices choices, std::int64_t before,
                                              const auto& sink) {
  const std::uint64_t earlier_lanes = (std::uint64_t{1} << warp::lane()) - 1;
  int in_stretch = 0;
  for (int iteration = 0; iteration < tile.iterations(); ++iteration) {
    const bool is_chosen = (choices >> iteration & 1) != 0;
    const std::uint64_t lanes = warp::ballot(is_chosen);
    const int rank = in_stretch + std::popcount(lanes & earlier_lanes);
    if (tile.has(iteration))
      sink(tile.index(iteration, 0), items[iteration], is_chosen, before + rank);
    in_stretch += std::popcount(lanes);
  }
}

template <class Elements, class Test, class Sink>
KILN_DETAIL_COOPERATES void rank_tile(const Elements& elements, const Test& test, const Sink& sink,
                                      View<std::int64_t> total, const LookBack<std::int64_t>& tiles,
                                      const TileShape& shape) {
  const int number = tiles.take_tile();
  const Tile tile(shape, number, elements.size());
  const Items<ElementOf<Elements>> items(tile, elements);
  const Choices choices = choose(tile, items, test);
  const WarpFolds<int> counts = count_chosen(choices);
  const std::int64_t found = tiles.before(number, counts.all, Add{});
  const std::int64_t before = number > 0 ? found : 0;
  if (number == grid::size().x - 1 && group::index().x == 0) total[0] = before + counts.all;
  give_ranks(tile, items, choices, before + counts.before, sink);
}

inline std::int64_t own_thread() {
  return std::int64_t{grid::index().x} * group::size().x + group::index().x;
}

template <class Elements, class Test>
KILN_DETAIL_COOPERATES void choose_in_tile(const Elements& elements, const Test& test,
                                           View<Choices> choices, View<std::int64_t> counts,
                                           const TileShape& shape) {
  const Tile tile(shape, grid::index().x, elements.size());
  const Choices own = choose(tile, Items<ElementOf<Elements>>(tile, elements), test);
  choices[own_thread()] = own;
  const int count = count_chosen(own).all;
  if (group::index().x == 0) counts[grid::index().x] = count;
}

/// `through` has how many are chosen up to the end of each tile.
template <class Elements, class Sink>
KILN_DETAIL_COOPERATES void rank_chosen(const Elements& elements, const Sink& sink,
                                        View<const Choices> choices,
                                        View<const std::int64_t> through, const TileShape& shape) {
  const Tile tile(shape, grid::index().x, elements.size());
  const Items<ElementOf<Elements>> items(tile, elements);
  const Choices own = choices[own_thread()];
  const WarpFolds<int> counts = count_chosen(own);
  give_ranks(tile, items, own, through[grid::index().x] - counts.all + counts.before, sink);
}

template <class Elements, class Test, class Sink>
void rank(Job& job, const Elements& elements, const Test& test, const Sink& sink,
          View<std::int64_t> total) {
  const TilesTuning& tuning = job.tuning().tiles;
  const TileShape shape{tuning.rank.threads, 1,
                        std::min(tuning.rank.iterations, most_items<ElementOf<Elements>>)};
  const std::int64_t count = count_of_parts(elements.size(), shape.size());
  if constexpr (may_look_back && !Sink::reads_total) {
    if (tuning.looks_back) {
      return job.launch<rank_tile<Elements, Test, Sink>>(shape.groups(count), elements, test, sink,
                                                         total, LookBack<std::int64_t>(job, count),
                                                         shape);
    }
  }
  const View<Choices> choices = job.scratch<Choices>(count * shape.threads);
  const View<std::int64_t> counts = job.scratch<std::int64_t>(count);
  job.launch<choose_in_tile<Elements, Test>>(shape.groups(count), elements, test, choices, counts,
                                             shape);
  tiles::scan(job, View<const std::int64_t>(counts), StoredIn<View<std::int64_t>>{counts},
              Initial<std::int64_t>(), Add{});
  job.copy(counts.subview(count - 1), total);
  job.launch<rank_chosen<Elements, Sink>>(shape.groups(count), elements, sink,
                                          View<const Choices>(choices),
                                          View<const std::int64_t>(counts), shape);
}

}  // namespace kiln::detail::tiles
