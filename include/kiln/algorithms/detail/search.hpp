// The binary searches that sorts, merges and bounds are made of.
#pragma once

#include <algorithm>

namespace kiln::detail {

/// The first number from `low` up to `high` for which `holds` is false, or else `high`. It must be
/// false for all that follow, too. If not, the result is still in that range.
template <class Index>
[[gnu::always_inline]] inline Index first_failing(Index low, Index high, auto holds) {
  while (low < high) {
    const Index middle = low + ((high - low) >> 1);
    const bool is_further = holds(middle);
    low = is_further ? middle + 1 : low;
    high = is_further ? high : middle;
  }
  return low;
}

/// How many of the first `done` elements of a merge come from its left run. `overtakes(r, l)` tells
/// whether element r of the right run comes before element l of the left.
template <class Index>
[[gnu::always_inline]] inline Index taken_from_left(Index done, Index left_size, Index right_size,
                                                    auto overtakes) {
  return first_failing<Index>(done - std::min(done, right_size), std::min(done, left_size),
                              [&](Index left) { return !overtakes(done - 1 - left, left); });
}

}  // namespace kiln::detail
