// Merges the sorted runs that a rank is dealt. On a CPU that beats sorting them again, if they are
// few. A GPU's radix sort is faster than this would be.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "kiln/algorithms/detail/radix_key.hpp"
#include "kiln/algorithms/detail/sequences.hpp"
#include "kiln/groups.hpp"
#include "kiln/kernel/grid.hpp"

namespace kiln::mpi::detail {

using namespace kiln::detail;

inline constexpr std::size_t most_merged_runs = 4;

/// How many of the merged elements each thread gives.
inline constexpr std::int64_t merge_stretch = 4096;

/// `Value` is a Payload, or NoPayload.
template <class Bits, class Value>
struct Pairs {
  View<Bits> keys;
  View<Value> values;
};

/// Merges the runs on each side of `middle`. Among equal keys, the left one's come first.
template <class Bits, class Value>
void merge_two(Pairs<Bits, Value> from, Pairs<Bits, Value> to, std::int64_t first,
               std::int64_t middle, std::int64_t end, const KeyOrder<Bits>& order) {
  const auto is_less = [&](std::int64_t a, std::int64_t b) {
    return order.rank(from.keys[a]) < order.rank(from.keys[b]);
  };
  // Each run's next element, once all those before `start` have been taken.
  const std::int64_t start = first + grid::index().x * merge_stretch;
  std::int64_t left = std::max(first, start - (end - middle));
  for (std::int64_t high = std::min(start, middle); left < high;) {
    const std::int64_t guess = left + ((high - left) >> 1);
    if (is_less(middle + start - guess - 1, guess)) {
      high = guess;
    } else {
      left = guess + 1;
    }
  }
  std::int64_t right = middle + start - left;

  for (std::int64_t out = start; out < std::min(start + merge_stretch, end); ++out) {
    // With no branch, since either run is as likely.
    const bool is_ahead = is_less(std::min(right, end - 1), left);
    const bool takes_right = (left == middle) | ((right < end) & is_ahead);
    const std::int64_t source = takes_right ? right : left;
    to.keys[out] = from.keys[source];
    if constexpr (is_payload<Value>) to.values[out] = from.values[source];
    right += takes_right;
    left += !takes_right;
  }
}

/// `ends` has where each run ends.
template <class Bits, class Value>
void merge_runs(Job& job, const Pairs<Bits, Value>& pairs, std::vector<std::int64_t> ends,
                const KeyOrder<Bits>& order) {
  Pairs<Bits, Value> from = pairs;
  Pairs<Bits, Value> to{job.scratch<Bits>(pairs.keys.size()), {}};
  if constexpr (is_payload<Value>) to.values = job.scratch<Value>(pairs.values.size());
  bool is_in_scratch = false;
  for (; ends.size() > 1; is_in_scratch = !is_in_scratch) {
    std::vector<std::int64_t> merged;
    for (std::size_t run = 0; run < ends.size(); run += 2) {
      const std::int64_t first = run > 0 ? ends[run - 1] : 0;
      const std::int64_t end = merged.emplace_back(ends[std::min(run + 1, ends.size() - 1)]);
      job.launch<merge_two<Bits, Value>>(Groups{count_of_parts(end - first, merge_stretch)}, from,
                                         to, first, ends[run], end, order);
    }
    ends = std::move(merged);
    std::swap(from, to);
  }
  if (!is_in_scratch) return;
  job.copy(from.keys, to.keys);
  job.copy(from.values, to.values);
}

}  // namespace kiln::mpi::detail
