// A merge sort of the elements' indices, in which each thread searches for what belongs at its own
// place. A radix sort would store elsewhere, which costs WebGL many times as much as a load. Keys
// and values move only once, so their sizes hardly matter.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "kiln/algorithms/detail/each.hpp"
#include "kiln/algorithms/detail/radix_key.hpp"

namespace kiln::detail::passes {

/// Unsigned, since the end of a pair of runs may lie past 2^31.
using Place = std::uint32_t;

/// One step of the sort, in which each pair of neighbouring runs becomes one.
template <class Bits>
struct Merge {
  View<const Bits> keys;
  View<const Place> indices;  ///< Of the runs' keys. Runs of one need none.
  KeyOrder<Bits> order;
  Place run;  ///< A power of two.

  Place index_at(Place place) const { return run == 1 ? place : indices[place]; }

  /// Whether a place in the left run comes before one in the right, as it does for equal keys.
  bool precedes(Place left, Place right) const {
    return order.rank(keys[index_at(left)]) <= order.rank(keys[index_at(right)]);
  }
};

/// A search for how many of the elements before a place come from the left run. It runs twice. The
/// first time, it stores that for a place at every `1 << spacing`, as `hints`. The second time,
/// each thread need only search between two hints, and stores the index that belongs at its place.
template <class Bits>
void merge_at(Index1D thread, const Merge<Bits>& merge, View<const Place> hints, int spacing,
              bool makes_hints, View<Place> out) {
  const Place place = static_cast<Place>(thread) << (makes_hints ? spacing : 0);
  const auto size = static_cast<Place>(merge.keys.size());
  const Place left = place & ~(2 * merge.run - 1);
  const Place right = std::min(left + merge.run, size);
  const Place right_size = std::min(merge.run, size - right);
  const Place before = place - left;

  Place low = before - std::min(before, right_size);
  Place high = std::min(before, right - left);
  if (!makes_hints && spacing > 0) {
    const Place hint = hints[place >> spacing];
    low = std::max(low, hint);
    high = std::min(high, hint + (place & ((1U << spacing) - 1)));
  }
  // The count never ends the search. It shows that the loop is short, which spares Mesa a check.
  for (int step = 0; step < 32 && low < high; ++step) {
    const Place middle = (low + high) / 2;
    const bool is_more = merge.precedes(left + middle, right + before - middle - 1);
    low = is_more ? middle + 1 : low;
    high = is_more ? high : middle;
  }

  Place result = low;
  if (!makes_hints) {
    const Place next_left = left + low;
    const Place next_right = right + before - low;
    const bool is_left = next_right == right + right_size ||
                         (next_left < right && merge.precedes(next_left, next_right));
    result = merge.index_at(is_left ? next_left : next_right);
  }
  out[thread] = result;
}

/// The indices of the keys, in the keys' order.
template <class Bits>
View<const Place> sorted_indices(Job& job, View<const Bits> keys, const KeyOrder<Bits>& order) {
  const int spacing = job.tuning().passes.hint_spacing;
  const View<Place> hints = job.scratch<Place>(count_of_parts(keys.size(), 1 << spacing));
  View<Place> from = job.scratch<Place>(keys.size());
  View<Place> to = job.scratch<Place>(keys.size());
  for (Place run = 1; run < keys.size(); run *= 2) {
    const Merge<Bits> merge{keys, from, order, run};
    const bool has_hints = run > Place{2} << spacing;
    // The first launch reads no hints. With `to` in their place, both have one variant.
    if (has_hints) {
      job.launch<merge_at<Bits>>(hints.size(), merge, View<const Place>(to), spacing, true, hints);
    }
    job.launch<merge_at<Bits>>(keys.size(), merge, View<const Place>(hints),
                               has_hints ? spacing : 0, false, to);
    std::swap(from, to);
  }
  return from;
}

/// A thread takes one unit of an element, so that however wide it is, each has a single store.
template <class Unit>
void permute_unit(Index1D thread, View<const Unit> from, View<const Place> indices,
                  Specialized<Place> units, View<Unit> to) {
  const auto own = static_cast<Place>(thread);
  to[thread] = from[std::int64_t{indices[own / units]} * units + own % units];
}

template <class T>
void permute(Job& job, View<T> elements, View<const Place> indices) {
  using Unit = UnsignedOfSize<std::min<std::size_t>(alignof(T), 4)>;
  const View<Unit> from = elements.template cast<Unit>();
  const View<Unit> to = job.scratch<Unit>(from.size());
  const auto units = static_cast<Place>(from.size() / elements.size());
  job.launch<permute_unit<Unit>>(to.size(), View<const Unit>(from), indices, units, to);
  job.copy(to, from);
}

template <class Bits, class Value>
void sort(Job& job, View<Bits> keys, View<Value> values, const KeyOrder<Bits>& order) {
  job.expect(keys.size() <= INT32_MAX,
             "a device whose threads cannot cooperate sorts up to {1} elements, not {0}",
             keys.size(), INT32_MAX);
  const View<const Place> indices = sorted_indices<Bits>(job, keys, order);
  permute(job, keys, indices);
  if constexpr (is_payload<Value>) permute(job, values, indices);
}

}  // namespace kiln::detail::passes
