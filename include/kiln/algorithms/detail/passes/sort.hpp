// A merge sort of the elements' indices, whose runs double in each step. It serves for an Order
// too, since a radix sort would store all over its output.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kiln/algorithms/detail/passes/merge.hpp"
#include "kiln/algorithms/detail/sorted_segments.hpp"

namespace kiln::detail::passes {

struct Bounds {
  Place first, end;
};

// Each of the two classes below gives the bounds of the segment `around` a place.

struct RowBounds {
  Place length;

  RowBounds(Job& /*job*/, const Rows& rows, std::int64_t /*size*/)
      : length(static_cast<Place>(rows.columns)) {}

  Place longest() const { return length; }
  Bounds around(Place place) const {
    const Place first = place - place % length;
    return {first, first + length};
  }
};

/// An element in no segment is one by itself.
template <class Segments>
void find_bounds_around(Index1D place, const Segments& segments, View<Bounds> table) {
  const Span segment = segment_around(segments, place);
  const auto first = static_cast<Place>(segment.first);
  table[place] = {first, first + std::max(static_cast<Place>(segment.size), Place{1})};
}

struct TabledBounds {
  View<const Bounds> table;

  template <class Segments>
  TabledBounds(Job& job, const Segments& segments, std::int64_t size) {
    const View<Bounds> found = job.scratch<Bounds>(size);
    job.launch<find_bounds_around<Segments>>(found.size(), segments, found);
    table = found;
  }

  Place longest() const { return static_cast<Place>(table.size()); }
  Bounds around(Place place) const { return table[place]; }
};

/// Each segment cut into runs of one length, which is a power of two.
template <class SegmentBounds>
struct EvenRuns {
  SegmentBounds segments;
  Place run;

  TwoRuns around(Place place) const {
    const auto [first, end] = segments.around(place);
    const Place left = first + ((place - first) & ~(2 * run - 1));
    const Place right = std::min(left + run, end);
    return {left, right, right + std::min(run, end - right)};
  }
};

template <class Key, class Value, class Segments>
void merge_sort(Job& job, const Pairs<Key, Value>& data, const Segments& segments,
                const auto& before) {
  Merger merger(job, data.size());
  using SegmentBounds = std::conditional_t<std::same_as<Segments, Rows>, RowBounds, TabledBounds>;
  const SegmentBounds bounds(job, segments, data.size());
  for (Place run = 1; run < bounds.longest(); run *= 2) {
    merger.merge<Key>(data.keys, before, EvenRuns<SegmentBounds>{bounds, run}, run);
  }
  permute(job, data, merger.indices());
}

}  // namespace kiln::detail::passes
