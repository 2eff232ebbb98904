// Finding the first k elements in an order, with one read of the input and two short sorts.
//
// The input is cut into blocks, which are ranked by their best keys. An element of a block that
// ranks below k has k others before it. So only the k best blocks are candidates, along with what
// made no whole block. No step depends on the keys' distribution, and all but the sorts have one
// form on every device.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <functional>

#include "kiln/algorithms/detail/ordering.hpp"
#include "kiln/algorithms/detail/ordering_forms.hpp"

namespace kiln::detail {

/// A power of two that makes the two sorts about equally long, or zero if blocks would not pay.
inline std::int32_t block_length_for(std::int64_t size, std::int64_t k) {
  constexpr std::int32_t shortest = 4;
  constexpr std::int32_t longest = 4096;
  constexpr std::int64_t sorted_as_quickly = 2048;
  if (size <= sorted_as_quickly || size / k < shortest * shortest) return 0;
  std::int32_t length = shortest;
  while (length < longest && 2 * length * length <= size / k) length *= 2;
  return length;
}

/// `lanes` threads take turns at a block, and each keeps the best of `turns` keys.
template <class Key, class Before>
void keep_best(LongIndex1D thread, View<const Key> keys, Specialized<std::int32_t> lanes,
               std::int32_t turns, const Before& before, View<Key> best) {
  const std::int64_t lane = thread & (lanes - 1);
  const std::int64_t first = (thread - lane) * turns + lane;
  Key kept = keys[first];
  for (std::int32_t turn = 1; turn < turns; ++turn) {
    const Key key = keys[first + turn * lanes];
    if (before(key, kept)) kept = key;
  }
  best[thread] = kept;
}

template <class Key, class Before>
View<Key> best_of_blocks(Job& job, View<const Key> keys, std::int32_t length,
                         const Before& before) {
  const auto keep = [&](View<const Key> from, std::int32_t lanes, std::int32_t turns) {
    const View<Key> best = job.scratch<Key>(from.size() / (lanes * turns) * lanes);
    job.launch<keep_best<Key, Before>>(best.size(), from, lanes, turns, before, best);
    return best;
  };
  const std::int32_t lanes = job.tuning().ordering.top_lanes;
  if (length < 4 * lanes) return keep(keys, 1, length);
  return keep(keep(keys, lanes, length / lanes), 1, lanes);
}

/// A source of the candidates' places in the input, which rise.
struct Candidates {
  View<const Place> blocks;
  std::int32_t length_power;  ///< A block has 2 to this power of elements.
  std::int64_t rest;          ///< Where the elements in no block start.
  std::int64_t end;

  std::int64_t in_blocks() const { return blocks.size() << length_power; }
  std::int64_t size() const { return in_blocks() + end - rest; }
  std::int64_t operator[](std::int64_t number) const {
    if (number >= in_blocks()) return rest + number - in_blocks();
    const std::int64_t block = number >> length_power;
    return number + ((blocks[block] - block) << length_power);
  }
};

/// The numbers of the first `k` keys in their order. It sorts the keys.
template <class Key>
View<Place> rank_keys(Job& job, View<Key> keys, std::int64_t k, const auto& before) {
  const View<Place> numbers = scratch_places(job, keys.size());
  const Pairs pairs{keys, numbers.cast<PayloadOf<Place>>()};
  constexpr std::int64_t most_merged = 1 << 15;  // Up to here a radix sort has more launches.
  if (keys.size() > most_merged) {
    forms::sort(job, pairs, before);
  } else if (keys.size() > 1) {
    forms::sort_segments(job, pairs, Rows::single(keys.size()), before);
  }
  return numbers.subview(0, k);
}

template <class Key>
Candidates find_candidates(Job& job, View<const Key> keys, std::int64_t k, const auto& before) {
  const std::int32_t length = block_length_for(keys.size(), k);
  if (length == 0) return {{}, 0, 0, keys.size()};
  const View<Place> blocks = rank_keys(job, best_of_blocks(job, keys, length, before), k, before);
  // In the input's order, so that the last sort settles ties by place.
  if (k > 1) forms::sort(job, Pairs{blocks, View<NoPayload>()}, std::less<>{});
  return {blocks, std::countr_zero(as_unsigned(length)), keys.size() / length * length,
          keys.size()};
}

/// A source of the elements at the indices that another source has.
template <class Elements, class Indices>
struct Picked {
  Elements elements;
  Indices indices;

  auto operator[](std::int64_t index) const { return elements[indices[index]]; }
};

template <class Elements, class Indices>
Picked(Elements, Indices) -> Picked<Elements, Indices>;

/// Fills `out`, and returns a source of where those elements are in `keys`.
template <class Keys, class Out>
Picked<Candidates, View<const Place>> find_top(Job& job, const Keys& keys, const Out& out,
                                               const auto& before) {
  static_assert(std::same_as<ElementOf<Keys>, ElementOf<Out>>,
                "the keys and the output must have the same type of element");
  job.expect_usable(keys, out);
  job.expect(out.size() <= keys.size(), "the output has {0} elements, and there are only {1} keys",
             out.size(), keys.size());
  if (out.empty()) return {};
  const auto ordering = sort_ordering_of<ElementOf<Keys>>(job, before);
  using Key = decltype(ordering)::Key;
  const View<const Key> flat = flat_input<Key>(job, keys);
  const Candidates candidates = find_candidates(job, flat, out.size(), ordering.before);
  const View<Key> sorted = job.scratch<Key>(candidates.size());
  transform_sequences(job, sorted, std::identity{}, Picked{flat, candidates});
  const View<const Place> numbers = rank_keys(job, sorted, out.size(), ordering.before);
  job.copy(sorted.subview(0, out.size()).template cast<ElementOf<Out>>(), out);
  return {candidates, numbers};
}

}  // namespace kiln::detail
