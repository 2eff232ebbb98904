// One thread's part in a merge or a merge sort: the pairs that it holds in registers.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kiln/algorithms/detail/pairs.hpp"
#include "kiln/algorithms/detail/search.hpp"
#include "kiln/algorithms/detail/tiles/tile.hpp"
#include "kiln/detail/loop_hints.hpp"

namespace kiln::detail::tiles {

/// How many pairs a thread holds. For a short piece it leaves out some batches of them.
struct ItemCount {
  static constexpr int batch = 4;

  int most;  ///< A constant in the kernel.
  int used;

  /// For each of 2 to some `power` of threads, that together hold `size` pairs.
  static ItemCount needed(int most, int size, int power) {
    const std::uint32_t each = static_cast<std::uint32_t>(size + (1 << power) - 1) >> power;
    const std::uint32_t spare = most - std::max(each, 1U);
    return {most, most - static_cast<int>(spare / batch * batch)};
  }

  /// Calls `visit` with each item's number, as a constant.
  [[gnu::always_inline]] void for_each(auto visit) const {
    const int least = (most - 1) % batch + 1;
    KILN_DETAIL_UNROLLED
    for (int item = 0; item < least; ++item) visit(item);
    KILN_DETAIL_UNROLLED
    for (int first = least; first < most; first += batch) {
      if (first >= used) continue;
      KILN_DETAIL_UNROLLED
      for (int step = 0; step < batch; ++step) visit(first + step);
    }
  }
};

/// Its count is kept apart, since nothing stored beside the arrays is known to be constant until
/// the loops over them have been unrolled.
template <class Key, class Value>
class HeldPairs {
 public:
  static constexpr int capacity = std::min(256 / Pairs<Key, Value>::pair_bytes, 23) | 1;

  [[gnu::always_inline]] void load(int item, const auto& from, std::int64_t index) {
    keys_.set(item, from.keys[index]);
    if constexpr (is_payload<Value>) values_.set(item, from.values[index]);
  }

  [[gnu::always_inline]] void store(int item, const Pairs<Key, Value>& to, int position) const {
    to.keys[position] = keys_[item];
    if constexpr (is_payload<Value>) to.values[position] = values_[item];
  }

  [[gnu::always_inline]] void store_from(ItemCount items, const Pairs<Key, Value>& to,
                                         int first) const {
    items.for_each([&](int item) { store(item, to, first + item); });
  }

  /// Takes what follows the first `done` of the merge of the runs from `left` to `middle`, and from
  /// there to `end`. Items past the end of that merge are unspecified.
  [[gnu::always_inline]] void merge(ItemCount items, const Pairs<Key, Value>& tile, int left,
                                    int middle, int end, int done, const auto& before) {
    const int from_left =
        taken_from_left(done, middle - left, end - middle, [&](int in_right, int in_left) {
          return before(tile.keys[middle + in_right], tile.keys[left + in_left]);
        });
    left += from_left;
    int right = middle + done - from_left;
    Key left_key = tile.keys[left];
    Key right_key = tile.keys[std::min(right, end - 1)];
    items.for_each([&](int item) __attribute__((always_inline)) {
      const bool takes_right = right < end && (left >= middle || before(right_key, left_key));
      const int taken = takes_right ? right : left;
      keys_.set(item, either(takes_right, right_key, left_key));
      if constexpr (is_payload<Value>) values_.set(item, tile.values[taken]);
      const int following = std::min(taken + 1, end - 1);  // Past that, others may be storing.
      const Key next = tile.keys[following];
      left_key = either(takes_right, left_key, next);
      right_key = either(takes_right, next, right_key);
      left = takes_right ? left : following;
      right += takes_right ? 1 : 0;
    });
  }

  /// Puts the first `count` in order, by an insertion sort.
  [[gnu::always_inline]] void sort(ItemCount items, int count, const auto& before) {
    KILN_DETAIL_UNROLLED
    for (int last = 1; last < items.most; ++last) {
      if (last >= count) continue;
      KILN_DETAIL_UNROLLED
      for (int item = last - 1; item >= 0; --item) {
        const bool is_reversed = before(keys_[item + 1], keys_[item]);
        swap_if(is_reversed, keys_, item);
        if constexpr (is_payload<Value>) swap_if(is_reversed, values_, item);
      }
    }
  }

 private:
  [[gnu::always_inline]] static void swap_if(bool swaps, auto& items, int item) {
    const auto first = items[item];
    const auto second = items[item + 1];
    items.set(item, either(swaps, second, first));
    items.set(item + 1, either(swaps, first, second));
  }

  Items<Key, capacity> keys_;
  Items<Value, capacity> values_;
};

}  // namespace kiln::detail::tiles
