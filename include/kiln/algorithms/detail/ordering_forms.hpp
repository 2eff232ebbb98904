// The primitives that put elements in order, each in the form that suits the device.
#pragma once

#include <cstddef>

#include "kiln/algorithms/detail/chunks/merge_sort.hpp"
#include "kiln/algorithms/detail/chunks/sort.hpp"
#include "kiln/algorithms/detail/passes/sort.hpp"
#include "kiln/algorithms/detail/tiles/merge_sort.hpp"
#include "kiln/algorithms/detail/tiles/sort.hpp"

namespace kiln::detail::forms {

/// `out` overlaps neither input.
template <class Key, class Value>
void merge(Job& job, const ConstPairs<Key, Value>& left, const ConstPairs<Key, Value>& right,
           const Pairs<Key, Value>& out, const auto& before) {
  if (left.size() == 0 || right.size() == 0) {
    return out.copy_from(job, left.size() == 0 ? right : left);
  }
  const MergeViews<Key, Value> views{left, right, out};
  if constexpr (tiles::can_merge<Key, Value>) {
    if (job.tuning().form == Form::tiles) return tiles::merge(job, views, before);
  }
  if (job.tuning().form == Form::chunks) return chunks::merge(job, views, before);
  passes::merge(job, left, right, out, before);
}

/// A larger value does not move in each pass of a merge sort. Its index stands for it.
inline constexpr std::size_t most_carried_bytes = 16;

/// Sorts each segment in place, and stably. One of them may have two elements or more.
template <class Key, class Value>
void sort_segments(Job& job, const Pairs<Key, Value>& data, const auto& segments,
                   const auto& before) {
  if constexpr (sizeof(Value) > most_carried_bytes) {
    const View<Place> places = scratch_places(job, data.size());
    sort_segments(job, Pairs{data.keys, places.cast<PayloadOf<Place>>()}, segments, before);
    permute(job, data.values, places);
  } else {
    if constexpr (tiles::can_merge<Key, Value>) {
      if (job.tuning().form == Form::tiles) return tiles::merge_sort(job, data, segments, before);
    }
    if (job.tuning().form == Form::chunks) return chunks::merge_sort(job, data, segments, before);
    passes::merge_sort(job, data, segments, before);
  }
}

/// The same for all the elements, of which there are two or more.
template <class Key, class Value>
void sort(Job& job, const Pairs<Key, Value>& data, const auto& before) {
  sort_segments(job, data, Rows::single(data.size()), before);
}

/// With an Order it can be a radix sort.
template <class Bits, class Value>
void sort(Job& job, const Pairs<Bits, Value>& data, const KeyOrder<Bits>& order) {
  switch (job.tuning().form) {
    case Form::tiles: return tiles::sort(job, data.keys, data.values, order);
    case Form::chunks: return chunks::sort(job, data, order);
    case Form::passes: return passes::merge_sort(job, data, Rows::single(data.size()), order);
  }
}

}  // namespace kiln::detail::forms
