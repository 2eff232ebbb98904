// A group merges one tile in shared memory. Each thread searches for where its part of the output
// starts in the two runs, and merges from there into its registers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "kiln/algorithms/detail/merge_path.hpp"
#include "kiln/algorithms/detail/tiles/held_pairs.hpp"
#include "kiln/kernel/group.hpp"

namespace kiln::detail::tiles {

/// Whether a group has room in shared memory for a pair from each thread.
template <class Key, class Value>
inline constexpr bool can_merge = Pairs<Key, Value>::pair_bytes <= 64 && alignof(Key) <= 16;

/// How a group holds a tile. Each thread has an odd number of items, so that when all store their
/// own side by side, no two meet in a bank of shared memory.
template <class Key, class Value>
class MergeShape {
 public:
  explicit MergeShape(const MergeTuning& tuning)
      : threads_(tuning.threads), items_(items_in(tuning.thread_bytes)) {}

  int threads() const { return threads_; }
  int items() const { return items_; }
  int size() const { return threads_ * items_; }

  /// With `room` for so many pairs in shared memory: by default, a tile.
  Groups groups(std::int64_t count) const { return groups(count, size()); }
  Groups groups(std::int64_t count, int room) const {
    return {count, threads_, room * Pairs<Key, Value>::pair_bytes};
  }

  /// In a kernel, that room.
  [[gnu::always_inline]] Pairs<Key, Value> shared() const { return shared(size()); }
  [[gnu::always_inline]] Pairs<Key, Value> shared(int room) const {
    const View<std::byte> bytes = dynamic_shared<std::byte>();
    Pairs<Key, Value> pairs{bytes.subview(0, room * sizeof(Key)).template cast<Key>(), {}};
    if constexpr (is_payload<Value>) {
      pairs.values = bytes.subview(room * sizeof(Key), room * sizeof(Value)).template cast<Value>();
    }
    return pairs;
  }

 private:
  static int items_in(int bytes) {
    return std::min(bytes / Pairs<Key, Value>::pair_bytes, HeldPairs<Key, Value>::capacity) | 1;
  }

  Specialized<int> threads_;
  Specialized<int> items_;
};

/// So many threads take turns to copy as many pairs as `out` has room for.
template <class Key, class Value>
[[gnu::always_inline]] inline void write_tile(const Pairs<Key, Value>& tile,
                                              const Pairs<Key, Value>& out, int threads,
                                              const MergeShape<Key, Value>& shape) {
  const int member = group::index().x & (threads - 1);
  const auto count = static_cast<int>(out.size());
  if (count == shape.size()) {
    KILN_DETAIL_UNROLLED
    for (int turn = 0; turn < shape.items(); ++turn) {
      out.set(turn * shape.threads() + member, tile, turn * shape.threads() + member);
    }
  } else {
    KILN_DETAIL_ROLLED
    for (int at = member; at < count; at += threads) out.set(at, tile, at);
  }
}

template <class Key, class Value>
[[gnu::always_inline]] inline void merge_tile(const MergeViews<Key, Value>& own, const auto& before,
                                              const MergeShape<Key, Value>& shape) {
  const Pairs<Key, Value> tile = shape.shared();
  const auto middle = static_cast<int>(own.left.size());
  const auto count = static_cast<int>(own.out.size());
  const auto position = [&](int item) { return item * shape.threads() + group::index().x; };
  const ItemCount items{shape.items(), shape.items()};
  HeldPairs<Key, Value> held;
  // Past the end a thread loads the last element again, which costs less than a branch.
  items.for_each([&](int item) {
    const int at = std::min(position(item), count - 1);
    const bool is_left = at < middle;
    held.load(item, either(is_left, own.left.pointers(), own.right.pointers()),
              is_left ? at : at - middle);
  });
  items.for_each([&](int item) { held.store(item, tile, position(item)); });
  group::barrier();

  const int done = group::index().x * shape.items();
  if (done < count) held.merge(items, tile, 0, middle, count, done, before);
  group::barrier();
  held.store_from(items, tile, done);
  group::barrier();
  write_tile(tile, own.out, shape.threads(), shape);
}

/// A group for each tile, once `find_starts` has run.
template <class Key, class Value, class Before>
KILN_DETAIL_COOPERATES void merge_tiles(const MergeViews<Key, Value>& views,
                                        View<const TileStart> starts, const Before& before,
                                        const MergeShape<Key, Value>& shape) {
  merge_tile(views.of_tile(starts[grid::index().x], starts[grid::index().x + 1]), before, shape);
}

inline constexpr int most_searched_tiles = 32;

/// The same in one launch of few groups, which is quicker where there is little or nothing to do.
/// Each group first searches for where its own tiles start and end.
template <class Key, class Value, class Before, class Merges>
KILN_DETAIL_COOPERATES void search_and_merge_tiles(const MergeViews<Key, Value>& views,
                                                   const Merges& merges, const Before& before,
                                                   const MergeShape<Key, Value>& shape) {
  if (!merges.has_work()) return;
  const auto slot_of = [](int turn) {
    return std::int64_t{turn} * grid::size().x + grid::index().x;
  };
  const auto bounds = shared_array<TileStart, 2 * most_searched_tiles>();
  const int thread = group::index().x;
  if (const std::int64_t slot = slot_of(thread / 2); slot < merges.slots()) {
    const bool is_end = thread % 2 != 0 && !merges[slot].is_last();
    bounds[thread] = search_start(merges[is_end ? merges.next(slot) : slot], views.left.keys,
                                  views.right.keys, before);
  }
  group::barrier();
  // No barrier parts two tiles, since a thread stores the next one where it alone has just loaded.
  for (int turn = 0; slot_of(turn) < merges.slots(); ++turn) {
    if (bounds[2 * turn].count == 0) continue;
    merge_tile(views.of_tile(bounds[2 * turn], bounds[2 * turn + 1]), before, shape);
  }
}

template <class Key, class Value, class Before, class Merges>
void merge_all(Job& job, const MergeViews<Key, Value>& views, const Merges& merges,
               View<TileStart> starts, const Before& before, const MergeShape<Key, Value>& shape) {
  const std::int64_t at_once = job.tuning().ordering.most_groups;
  if constexpr (!Merges::has_gaps) {
    if (merges.slots() > at_once) {
      find_starts(job, views.left.keys, views.right.keys, merges, before, starts);
      return job.launch<merge_tiles<Key, Value, Before>>(shape.groups(merges.slots()), views,
                                                         starts, before, shape);
    }
  }
  const std::int64_t groups =
      std::clamp(at_once, count_of_parts(merges.slots(), most_searched_tiles), merges.slots());
  job.launch<search_and_merge_tiles<Key, Value, Before, Merges>>(shape.groups(groups), views,
                                                                 merges, before, shape);
}

template <class Key, class Value>
void merge(Job& job, const MergeViews<Key, Value>& views, const auto& before) {
  const OrderingTuning& tuning = job.tuning().ordering;
  const MergeShape<Key, Value> shape(is_payload<Value> ? tuning.merge_pairs : tuning.merge_keys);
  const TwoInputs merges{views.left.size(), views.right.size(), shape.size()};
  merge_all(job, views, merges, scratch_starts(job, merges.slots()), before, shape);
}

}  // namespace kiln::detail::tiles
