// Segments that one thread can hold. Where many of them lie together, a team's accesses would be
// far apart, and finding it its task would take longer than the sort. So a group copies a batch of
// segments, one for each thread, as a whole, and each thread sorts its own.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "kiln/algorithms/detail/sorted_segments.hpp"
#include "kiln/algorithms/detail/tiles/merge.hpp"

namespace kiln::detail::tiles {

/// The elements of the batch that a segment is in. `threads` is a power of two.
Span batch_around(const auto& segments, std::int64_t number, int threads) {
  const std::int64_t first = number & -threads;
  const std::int64_t start = segments.start(first);
  return {start, segments.start(std::min(first + threads, segments.count())) - start};
}

/// Whether `sort_tiny_segments` sorts a segment.
bool is_tiny(const auto& segments, std::int64_t number, int threads, int items) {
  const std::int64_t in_batch = batch_around(segments, number, threads).size;
  return span_of(segments, number).size <= items && in_batch <= threads * items;
}

/// Leaves gaps in shared memory, or segments whose length is a power of two would start in few
/// banks.
inline int spread(int position) { return position + (position >> 5); }

/// For a tile with those gaps. It is a multiple of four, so that the values stay aligned.
inline int spread_room(int size) { return (spread(size) + 3) & -4; }

template <class Key, class Value, class Before, class Segments>
KILN_DETAIL_COOPERATES void sort_tiny_segments(const Pairs<Key, Value>& data,
                                               const Segments& segments, const Before& before,
                                               const MergeShape<Key, Value>& shape) {
  const int thread = group::index().x;
  const std::int64_t first = std::int64_t{grid::index().x} * shape.threads();
  const Span batch = batch_around(segments, first, shape.threads());
  if (batch.size < 2 || batch.size > shape.size()) return;
  const Span own = span_of(segments, std::min(first + thread, segments.count() - 1));
  const Pairs<Key, Value> elements = data.subview(batch.first, batch.size);
  const Pairs<Key, Value> tile = shape.shared(spread_room(shape.size()));
  const auto count = static_cast<int>(batch.size);

  const int power = std::countr_zero(static_cast<std::uint32_t>(shape.threads()));
  const auto turns = ItemCount::needed(shape.items(), count, power);
  const auto position = [&](int turn) { return turn * shape.threads() + thread; };
  HeldPairs<Key, Value> read;
  turns.for_each([&](int turn) { read.load(turn, elements, std::min(position(turn), count - 1)); });
  turns.for_each([&](int turn) { read.store(turn, tile, spread(position(turn))); });
  group::barrier();

  const auto start = static_cast<int>(own.first - batch.first);
  const auto size = static_cast<int>(own.size);
  if (first + thread < segments.count() && size > 1 && size <= shape.items()) {
    const auto items = ItemCount::needed(shape.items(), size, 0);
    const auto place = [&](int item) { return spread(start + std::min(item, size - 1)); };
    HeldPairs<Key, Value> held;
    items.for_each([&](int item) { held.load(item, tile, place(item)); });
    held.sort(items, size, before);
    items.for_each([&](int item) {
      if (item < size) held.store(item, tile, place(item));
    });
  }
  group::barrier();

  turns.for_each([&](int turn) {
    if (position(turn) < count) elements.set(position(turn), tile, spread(position(turn)));
  });
}

template <class Key, class Value, class Before, class Segments>
void launch_tiny_sorts(Job& job, const Pairs<Key, Value>& data, const Segments& segments,
                       const Before& before, const MergeShape<Key, Value>& shape) {
  job.launch<sort_tiny_segments<Key, Value, Before, Segments>>(
      shape.groups(count_of_parts(segments.count(), shape.threads()), spread_room(shape.size())),
      data, segments, before, shape);
}

}  // namespace kiln::detail::tiles
