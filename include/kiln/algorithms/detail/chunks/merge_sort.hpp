// A merge sort for the host's cores. The input is cut into windows of a tile's length, and a thread
// sorts the pieces that start in one, be they many short segments or a part of a long one.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "kiln/algorithms/detail/chunks/merge.hpp"

namespace kiln::detail::chunks {

/// Sorts each two neighbours. `to` may be `from`.
template <class Key, class Value>
[[gnu::always_inline]] inline void sort_twos(const Pairs<Key, Value>& from,
                                             const Pairs<Key, Value>& to, const auto& before) {
  for (std::int64_t at = 0; at + 1 < from.size(); at += 2) {
    const int first = before(from.keys[at + 1], from.keys[at]) ? 1 : 0;
    const auto move = [&]<class T>(View<T> source, View<T> target) {
      const T earlier = source[at + first];
      const T later = source[at + 1 - first];
      target[at] = earlier;
      target[at + 1] = later;
    };
    move(from.keys, to.keys);
    if constexpr (is_payload<Value>) move(from.values, to.values);
  }
  if (from.size() % 2 != 0) to.set(from.size() - 1, from, from.size() - 1);
}

/// The runs move between the two copies as they double, and start in the one that leaves them in
/// the right one.
template <class Key, class Value>
[[gnu::always_inline]] inline void sort_piece(const Pairs<Key, Value>& data,
                                              const Pairs<Key, Value>& spare, int later_passes,
                                              const auto& before) {
  const std::int64_t size = data.size();
  std::int64_t in_order = 1;
  while (in_order < size && !before(data.keys[in_order], data.keys[in_order - 1])) ++in_order;
  if (in_order == size) {
    if (is_in_spare(later_passes)) copy_pairs(data.read_only(), 0, size, spare, 0);
    return;
  }

  const bool starts_in_spare = is_in_spare(merge_passes(size, 2) + later_passes);
  Pairs<Key, Value> from = starts_in_spare ? spare : data;
  Pairs<Key, Value> to = starts_in_spare ? data : spare;
  sort_twos(data, from, before);
  for (std::int64_t run = 2; run < size; run *= 2) {
    for (std::int64_t left = 0; left < size; left += 2 * run) {
      const std::int64_t right = std::min(left + run, size);
      const std::int64_t end = std::min(right + run, size);
      merge_runs(from.read_only().subview(left, right - left),
                 from.read_only().subview(right, end - right), to.subview(left, end - left),
                 before);
    }
    std::swap(from, to);
  }
}

template <class Key, class Value, class Before, class Segments>
void sort_window(const Pairs<Key, Value>& data, const Pairs<Key, Value>& spare,
                 const Segments& segments, std::int64_t tile, const Before& before) {
  const std::int64_t window = grid::index().x * tile;
  for (std::int64_t number = segments.ended_by(window, 0, segments.count());
       number < segments.count(); ++number) {
    const Span segment = span_of(segments, number);
    if (segment.first >= window + tile) return;
    const SortPiece piece = SortPiece::from(window, segment, tile);
    const Span span = piece.span(tile);
    if (span.size == 0) continue;
    sort_piece(data.subview(span.first, span.size), spare.subview(span.first, span.size),
               piece.passes, before);
  }
}

template <class Key, class Value, class Segments, class Before>
void merge_sort(Job& job, const Pairs<Key, Value>& data, const Segments& segments,
                const Before& before) {
  const std::int64_t tile = merge_tile_for(job, data);
  const auto spare = Pairs<Key, Value>::scratch(job, data.size());
  job.launch<sort_window<Key, Value, Before, Segments>>(Groups{count_of_parts(data.size(), tile)},
                                                        data, spare, segments, tile, before);
  merge_pieces(job, data, spare, PiecesOf<Segments>(job, segments, data.size(), tile), tile,
               [&](const auto& views, const auto& pass, View<TileStart> starts) {
                 merge_all(job, views, pass, starts, before);
               });
}

}  // namespace kiln::detail::chunks
