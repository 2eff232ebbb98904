// A core merges one tile, with no branch on the keys.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kiln/algorithms/detail/merge_path.hpp"
#include "kiln/kernel/grid.hpp"

namespace kiln::detail::chunks {

/// How long the tiles of a merge, or the pieces of a sort, are.
template <class Key, class Value>
std::int64_t merge_tile_for(const Job& job, const Pairs<Key, Value>& all) {
  const Tuning& tuning = job.tuning();
  const std::int64_t even = count_of_parts(all.size(), tuning.chunks.chunks);
  const std::int64_t cached = tuning.ordering.most_chunk_bytes / all.pair_bytes;
  return std::max<std::int64_t>(std::min(even, cached), tuning.ordering.least_chunk);
}

template <class Key, class Value>
[[gnu::always_inline]] inline void copy_pairs(const ConstPairs<Key, Value>& from,
                                              std::int64_t first, std::int64_t end,
                                              const Pairs<Key, Value>& out, std::int64_t to) {
  for (std::int64_t at = first; at < end; ++at) out.set(to + (at - first), from, at);
}

/// Each step must wait for the load that the last one chose. So it merges from both ends at once,
/// which gives a core two such chains to overlap. Returns false if they passed each other, as only
/// an inconsistent comparison lets them.
template <class Key, class Value>
[[gnu::always_inline]] inline bool merge_from_both_ends(const ConstPairs<Key, Value>& left,
                                                        const ConstPairs<Key, Value>& right,
                                                        const Pairs<Key, Value>& out,
                                                        const auto& before) {
  std::int64_t left_first = 0;
  std::int64_t right_first = 0;
  std::int64_t left_end = left.size();
  std::int64_t right_end = right.size();
  while (left_first < left_end && right_first < right_end) {
    // In so many steps neither end can run out of either input.
    for (auto steps = std::min(left_end - left_first, right_end - right_first); steps > 0;
         --steps) {
      const bool is_right_first = before(right.keys[right_first], left.keys[left_first]);
      const bool is_left_last = before(right.keys[right_end - 1], left.keys[left_end - 1]);
      out.set(left_first + right_first,
              either(is_right_first, right.pointers(right_first), left.pointers(left_first)), 0);
      out.set(left_end + right_end - 1,
              either(is_left_last, left.pointers(left_end), right.pointers(right_end)), -1);
      right_first += is_right_first;
      left_first += !is_right_first;
      left_end -= is_left_last;
      right_end -= !is_left_last;
    }
  }
  if (left_first > left_end || right_first > right_end) return false;
  copy_pairs(left, left_first, left_end, out, left_first + right_first);
  copy_pairs(right, right_first, right_end, out, left_first + right_first);
  return true;
}

/// Whatever the comparison says, `out` gets each element once.
template <class Key, class Value>
[[gnu::always_inline]] inline void merge_runs(const ConstPairs<Key, Value>& left,
                                              const ConstPairs<Key, Value>& right,
                                              const Pairs<Key, Value>& out, const auto& before) {
  const bool overtakes =
      left.size() > 0 && right.size() > 0 && before(right.keys[0], left.keys[left.size() - 1]);
  // Short runs are often apart by chance, which would make that branch hard to predict.
  const bool is_swapped =
      overtakes && right.size() >= 8 && before(right.keys[right.size() - 1], left.keys[0]);
  if (overtakes && !is_swapped && merge_from_both_ends(left, right, out, before)) return;
  copy_pairs(left, 0, left.size(), out, is_swapped ? right.size() : 0);
  copy_pairs(right, 0, right.size(), out, is_swapped ? 0 : left.size());
}

/// Makes each tile of a merge start where the one before it ends, as those of a consistent
/// comparison already do. So no element is lost with any other.
template <class Merges>
void join_tiles(LongIndex1D first, const Merges& merges, View<TileStart> starts) {
  if (!merges.has_work() || merges[first].done > 0) return;
  std::int64_t from_left = 0;
  for (std::int64_t slot = first; !merges[slot].is_last(); slot = merges.next(slot)) {
    const std::int64_t next = merges.next(slot);
    from_left += starts[slot].left_count(starts[next]);
    starts[next] = TileStart::of(merges[next], from_left);
  }
}

template <class Key, class Value, class Before, class Merges>
void merge_tile(const MergeViews<Key, Value>& views, const Merges& merges,
                View<const TileStart> starts, const Before& before) {
  if (!merges.has_work()) return;
  const std::int64_t slot = grid::index().x;
  const auto [left, right, out] = views.of_tile(starts[slot], starts[merges.next(slot)]);
  merge_runs(left, right, out, before);
}

template <class Key, class Value, class Before, class Merges>
void merge_all(Job& job, const MergeViews<Key, Value>& views, const Merges& merges,
               View<TileStart> starts, const Before& before) {
  find_starts(job, views.left.keys, views.right.keys, merges, before, starts);
  job.launch<join_tiles<Merges>>(merges.slots(), merges, starts);
  job.launch<merge_tile<Key, Value, Before, Merges>>(Groups{merges.slots()}, views, merges, starts,
                                                     before);
}

template <class Key, class Value>
void merge(Job& job, const MergeViews<Key, Value>& views, const auto& before) {
  const TwoInputs merges{views.left.size(), views.right.size(), merge_tile_for(job, views.out)};
  merge_all(job, views, merges, scratch_starts(job, merges.slots()), before);
}

}  // namespace kiln::detail::chunks
