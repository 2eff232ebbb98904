// A radix sort, from the lowest byte up. For each, the chunks count their digits, and then move
// their elements to the places that the counts give them.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "kiln/algorithms/detail/chunks/split.hpp"
#include "kiln/algorithms/detail/radix_key.hpp"

namespace kiln::detail::chunks {

inline constexpr int digit_bits = 8;
inline constexpr int radix = 1 << digit_bits;

using DigitCounts = std::array<std::uint32_t, radix>;

template <class Bits>
void count_digits(View<const Bits> keys, View<DigitCounts> counts, const Split& split,
                  const KeyOrder<Bits>& order, int shift) {
  DigitCounts own{};
  for (const Bits key : keys.subview(split.own_first(), split.own_size())) {
    ++own[order.digit(key, shift, digit_bits)];
  }
  counts[Split::own()] = own;
}

/// Where this chunk's first element with each digit goes. That is so little work that each chunk
/// does it for itself, which saves a launch.
inline std::array<std::int64_t, radix> first_places(View<const DigitCounts> counts) {
  std::array<std::int64_t, radix> sums{};
  std::array<std::int64_t, radix> places{};
  for (std::int64_t chunk = 0; chunk < counts.size(); ++chunk) {
    if (chunk == Split::own()) places = sums;
    for (int digit = 0; digit < radix; ++digit) sums[digit] += counts[chunk][digit];
  }
  std::int64_t lower = 0;
  for (int digit = 0; digit < radix; ++digit) {
    places[digit] += lower;
    lower += sums[digit];
  }
  return places;
}

template <class Bits, class Value>
struct Pairs {
  View<Bits> keys;
  View<Value> values;
};

template <class Bits, class Value>
void move_by_digit(Pairs<Bits, Value> from, Pairs<Bits, Value> to, View<const DigitCounts> counts,
                   const Split& split, const KeyOrder<Bits>& order, int shift) {
  std::array<std::int64_t, radix> places = first_places(counts);
  for (std::int32_t step = 0; step < split.own_size(); ++step) {
    const Bits key = from.keys[split.own_first() + step];
    const std::int64_t place = places[order.digit(key, shift, digit_bits)]++;
    to.keys[place] = key;
    if constexpr (is_payload<Value>) to.values[place] = from.values[split.own_first() + step];
  }
}

template <class Bits, class Value>
void sort(Job& job, View<Bits> keys, View<Value> values, const KeyOrder<Bits>& order) {
  const Split split(keys.size(), job.tuning().chunks);
  const View<DigitCounts> counts = job.scratch<DigitCounts>(split.count());
  Pairs<Bits, Value> from{keys, values};
  Pairs<Bits, Value> to{job.scratch<Bits>(keys.size()), {}};
  if constexpr (is_payload<Value>) to.values = job.scratch<Value>(values.size());
  for (int shift = 0; shift < order.width; shift += digit_bits) {
    job.launch<count_digits<Bits>>(split.groups(), View<const Bits>(from.keys), counts, split,
                                   order, shift);
    job.launch<move_by_digit<Bits, Value>>(split.groups(), from, to,
                                           View<const DigitCounts>(counts), split, order, shift);
    std::swap(from, to);
  }
  if constexpr (KeyOrder<Bits>::width / digit_bits % 2 != 0) {
    job.copy(from.keys, keys);
    if constexpr (is_payload<Value>) job.copy(from.values, values);
  }
}

}  // namespace kiln::detail::chunks
