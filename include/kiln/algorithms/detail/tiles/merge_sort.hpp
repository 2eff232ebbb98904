// A merge sort for GPUs. A team of threads sorts each piece in shared memory: each thread sorts a
// few elements in its registers, and then the runs of 1, 2, 4 and more threads are merged.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

#include "kiln/algorithms/detail/tiles/merge.hpp"
#include "kiln/algorithms/detail/tiles/teams.hpp"

namespace kiln::detail::tiles {

/// Waits for the aligned block of so many threads that this one is in, or for more. As a function
/// of its own, it is one barrier to `debug` even if the host's compiler copies a call of it.
KILN_DETAIL_COOPERATES inline void wait_for_threads(int count) {
  count <= warp::size() ? warp::barrier() : group::barrier();
}

/// A team copies a piece, which is not empty, to its part of the tile.
template <class Key, class Value>
[[gnu::always_inline]] inline void read_piece(const Pairs<Key, Value>& piece,
                                              const Pairs<Key, Value>& part, int threads,
                                              ItemCount items) {
  const int member = group::index().x & (threads - 1);
  const int last = static_cast<int>(piece.size()) - 1;
  HeldPairs<Key, Value> held;
  items.for_each(
      [&](int item) { held.load(item, piece, std::min(item * threads + member, last)); });
  items.for_each([&](int item) { held.store(item, part, item * threads + member); });
}

/// Sorts the first `size` pairs of a team's part of the tile.
template <class Key, class Value>
[[gnu::always_inline]] inline void sort_in_team(const Pairs<Key, Value>& part, int size, int team,
                                                ItemCount items, const auto& before) {
  const int member = group::index().x & (team - 1);
  const int own = member * items.used;
  if (own < size) {
    HeldPairs<Key, Value> held;
    items.for_each([&](int item) { held.load(item, part, own + item); });
    held.sort(items, std::min(size - own, items.used), before);
    held.store_from(items, part, own);
  }
  KILN_DETAIL_ROLLED
  for (int threads = 2; threads <= team; threads *= 2) {
    const int left = (member & -threads) * items.used;
    const int run = threads / 2 * items.used;
    const bool has_work = own < size && left + run < size;
    HeldPairs<Key, Value> held;
    wait_for_threads(threads);
    if (has_work) {
      held.merge(items, part, left, left + run, std::min(left + 2 * run, size), own - left, before);
    }
    wait_for_threads(threads);
    if (has_work) held.store_from(items, part, own);
  }
}

template <class Key, class Value, class Before, class Teams>
KILN_DETAIL_COOPERATES void sort_pieces(const Pairs<Key, Value>& data,
                                        const Pairs<Key, Value>& spare, const Teams& teams,
                                        const Before& before, const MergeShape<Key, Value>& shape) {
  const Crew crew = teams.crew();
  if (crew.count <= 0) return;
  const int thread = group::index().x;
  const int team = 1 << crew.power;
  const auto task_of = [&](int member) {
    const int number = member >> crew.power;
    return number < crew.count ? teams.task(crew.first + number) : SortTask();
  };
  const auto part_of = [&](int member) __attribute__((always_inline)) {
    return shape.shared().subview((member & -team) * shape.items(), team * shape.items());
  };
  const SortTask own = task_of(thread);
  const ItemCount items{shape.items(), teams.items_for(own, crew.power)};
  if (own.size() > 0) read_piece(own.among(data), part_of(thread), team, items);
  wait_for_threads(team);
  sort_in_team(part_of(thread), own.size(), team, items, before);

  // Stores that each fill a small part of a cache's sector are slow. So the smallest teams write
  // their pieces together, one after another.
  const int writers = std::max(team, 4);
  wait_for_threads(writers);
  KILN_DETAIL_ROLLED
  for (int turn = 0; turn < writers; turn += team) {
    const int owner = (thread & -writers) + turn;
    const SortTask task = writers == team ? own : task_of(owner);
    if (task.goes_to_spare()) {
      write_tile(part_of(owner), task.among(spare), writers, shape);
    } else {
      write_tile(part_of(owner), task.among(data), writers, shape);
    }
  }
}

template <class Key, class Value, class Segments, class Before>
void merge_sort(Job& job, const Pairs<Key, Value>& data, const Segments& segments,
                const Before& before) {
  const OrderingTuning& tuning = job.tuning().ordering;
  const MergeShape<Key, Value> shape(is_payload<Value> ? tuning.sort_pairs : tuning.sort_keys);
  if constexpr (!std::same_as<Segments, Rows>)
    launch_tiny_sorts(job, data, segments, before, shape);
  const PiecesOf<Segments> pieces(job, segments, data.size(), shape.size());
  const TeamsOf<Segments> teams(job, segments, data.size(), pieces,
                                TeamSizes{shape.threads(), shape.items()});
  // Never empty, since a view of nothing would make another variant of the kernel.
  const auto spare = Pairs<Key, Value>::scratch(job, pieces.most_passes() > 0 ? data.size() : 1);
  job.launch<sort_pieces<Key, Value, Before, TeamsOf<Segments>>>(shape.groups(teams.groups()), data,
                                                                 spare, teams, before, shape);
  merge_pieces(job, data, spare, pieces, shape.size(),
               [&](const auto& views, const auto& pass, View<TileStart> starts) {
                 merge_all(job, views, pass, starts, before, shape);
               });
}

}  // namespace kiln::detail::tiles
