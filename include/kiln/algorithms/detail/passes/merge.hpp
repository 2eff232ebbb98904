// A merge of the elements' indices, in which each thread searches for what belongs at its own
// place. To store elsewhere would cost WebGL many times as much as a load. Keys and values move
// only once, at the end, so their sizes hardly matter.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "kiln/algorithms/detail/permute.hpp"

namespace kiln::detail::passes {

/// Two neighbouring runs that are to become one.
struct TwoRuns {
  Place left, right, end;

  TwoRuns around(Place /*place*/) const { return *this; }
};

/// One step, in which the two `runs.around` each place are merged.
template <class Key, class Before, class Runs>
struct Merge {
  View<const Key> keys;
  View<const Place> indices;  ///< Of the runs' keys, if it `has_indices`.
  bool has_indices;
  Before before;
  Runs runs;

  Place index_at(Place place) const { return has_indices ? indices[place] : place; }

  /// Whether a place in the left run comes before one in the right, as it does for equal keys.
  bool precedes(Place left, Place right) const {
    return !before(keys[index_at(right)], keys[index_at(left)]);
  }
};

/// A search for how many of the elements before a place come from the left run. It runs twice. The
/// first time, it stores that for a place at every `1 << spacing`, as `hints`. The second time,
/// each thread need only search between two hints, and stores the index that belongs at its place.
template <class Step>
void merge_at(Index1D thread, const Step& merge, View<const Place> hints, int spacing,
              bool makes_hints, View<Place> out) {
  const Place place = static_cast<Place>(thread) << (makes_hints ? spacing : 0);
  const auto [left, right, end] = merge.runs.around(place);
  const Place before = place - left;

  Place low = before - std::min(before, end - right);
  Place high = std::min(before, right - left);
  const Place past_hint = place & ((1U << spacing) - 1);
  if (!makes_hints && spacing > 0 && past_hint <= before) {
    const Place hint = hints[place >> spacing];
    low = std::max(low, hint);
    high = std::min(high, hint + past_hint);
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
    const bool is_left =
        next_right == end || (next_left < right && merge.precedes(next_left, next_right));
    result = merge.index_at(is_left ? next_left : next_right);
  }
  out[thread] = result;
}

/// Does steps, and has the indices that the last one left.
class Merger {
 public:
  Merger(Job& job, std::int64_t size) : job_(job), spacing_(job.tuning().passes.hint_spacing) {
    job.expect(size <= INT32_MAX,
               "a sort or a merge of indices takes up to {1} elements, not {0}. It is used where "
               "threads cannot cooperate, and for keys too large for shared memory",
               size, INT32_MAX);
    hints_ = job.scratch<Place>(count_of_parts(size, 1 << spacing_));
    indices_ = job.scratch<Place>(size);
    spare_ = job.scratch<Place>(size);
  }

  View<const Place> indices() const { return indices_; }

  /// No search can span more than `run` elements.
  template <class Key, class Before, class Runs>
  void merge(View<const Key> keys, const Before& before, const Runs& runs, Place run) {
    using Step = Merge<Key, Before, Runs>;
    const Step step{keys, indices_, std::exchange(has_indices_, true), before, runs};
    const bool has_hints = run > Place{2} << spacing_;
    // The first launch reads no hints. With the spare in their place, both have one variant.
    if (has_hints) job_.launch<merge_at<Step>>(hints_.size(), step, spare_, spacing_, true, hints_);
    job_.launch<merge_at<Step>>(keys.size(), step, hints_, has_hints ? spacing_ : 0, false, spare_);
    std::swap(indices_, spare_);
  }

 private:
  Job& job_;
  int spacing_;
  bool has_indices_ = false;
  View<Place> hints_, indices_, spare_;
};

template <class Key, class Value>
void merge(Job& job, const ConstPairs<Key, Value>& left, const ConstPairs<Key, Value>& right,
           const Pairs<Key, Value>& out, const auto& before) {
  Merger merger(job, out.size());
  out.subview(0, left.size()).copy_from(job, left);
  out.subview(left.size(), right.size()).copy_from(job, right);
  const TwoRuns runs{0, static_cast<Place>(left.size()), static_cast<Place>(out.size())};
  merger.merge<Key>(out.keys, before, runs, std::min(left.size(), right.size()));
  permute(job, out, merger.indices());
}

}  // namespace kiln::detail::passes
