// A radix sort, from the lowest byte up. For each, the chunks count their digits, and then move
// their elements to the places that the counts give them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "kiln/algorithms/detail/chunks/split.hpp"
#include "kiln/algorithms/detail/each.hpp"
#include "kiln/algorithms/detail/pairs.hpp"

namespace kiln::detail::chunks {

inline constexpr int digit_bits = 8;
inline constexpr int radix = 1 << digit_bits;

/// A number for each digit. A sort has a row for each chunk, and one more for the totals.
using DigitRow = std::array<std::int64_t, radix>;

/// Sets `is_unsorted` if a key comes before its predecessor. Without that, the other kernels do
/// nothing. In most inputs a chunk finds one at once.
template <class Bits>
void find_disorder(View<const Bits> keys, const Split& split, const KeyOrder<Bits>& order,
                   View<std::uint32_t> is_unsorted) {
  constexpr std::int64_t batch = 1024;  // With no early exit inside, so that it is vectorised.
  const std::int64_t end = std::min(split.own_first() + split.own_size(), keys.size() - 1);
  for (std::int64_t first = split.own_first(); first < end; first += batch) {
    std::uint32_t falls = 0;
    for (std::int64_t at = first; at < std::min(first + batch, end); ++at) {
      falls += order(keys[at + 1], keys[at]) ? 1 : 0;
    }
    if (falls == 0) continue;
    atomic::max(is_unsorted[0], 1);
    return;
  }
}

template <class Bits>
void count_digits(View<const Bits> keys, View<DigitRow> rows, const Split& split,
                  const KeyOrder<Bits>& order, int shift, View<const std::uint32_t> is_unsorted) {
  if (is_unsorted[0] == 0) return;
  // Neighbours count apart, or equal digits would each wait for the last one's store.
  constexpr int ways = 4;
  std::uint32_t counts[ways][radix]{};
  const View<const Bits> own = split.own_part(keys);
  const auto count = [&](int way, Bits key) { ++counts[way][order.digit(key, shift, digit_bits)]; };
  std::int32_t done = 0;
  for (; done <= split.own_size() - ways; done += ways) {
    for (int way = 0; way < ways; ++way) count(way, own[done + way]);
  }
  for (; done < split.own_size(); ++done) count(0, own[done]);
  for (int digit = 0; digit < radix; ++digit) {
    std::uint32_t sum = 0;
    for (const auto& way : counts) sum += way[digit];
    rows[Split::own()][digit] = sum;
  }
}

/// Afterwards each row counts the chunks before its own.
template <class Row>
void sum_down_rows(Index1D digit, View<Row> rows, View<const std::uint32_t> is_unsorted) {
  if (is_unsorted[0] == 0) return;
  std::int64_t sum = 0;
  for (std::int64_t row = 0; row < rows.size() - 1; ++row)
    sum += std::exchange(rows[row][digit], sum);
  rows[rows.size() - 1][digit] = sum;
}

/// How many pairs a chunk may have, for it to fit in a core's second-level cache several times
/// over.
template <class Bits, class Value>
inline constexpr std::int64_t most_staged = std::max(120'000 / Pairs<Bits, Value>::pair_bytes, 1);

/// A chunk is put in order in the cache, and leaves it in one run for each digit. To store each
/// element straight to its place takes two to four times as long, since nothing prefetches for
/// that.
template <class Bits, class Value>
void move_by_digit(Pairs<Bits, Value> from, Pairs<Bits, Value> to, View<const DigitRow> rows,
                   const Split& split, const KeyOrder<Bits>& order, int shift,
                   View<const std::uint32_t> is_unsorted) {
  if (is_unsorted[0] == 0) return;
  const DigitRow& before = rows[Split::own()];
  const DigitRow& through = rows[Split::own() + 1];
  std::uint32_t next[radix];
  std::uint32_t start = 0;
  for (int digit = 0; digit < radix; ++digit) {
    next[digit] = std::exchange(start, start + (through[digit] - before[digit]));
  }

  Bits keys[most_staged<Bits, Value>];
  Value values[is_payload<Value> ? most_staged<Bits, Value> : 1];
  for (std::int32_t step = 0; step < split.own_size(); ++step) {
    const Bits key = split.own_part(from.keys)[step];
    const std::uint32_t place = next[order.digit(key, shift, digit_bits)]++;
    keys[place] = key;
    if constexpr (is_payload<Value>) values[place] = split.own_part(from.values)[step];
  }

  std::int64_t with_lower_digits = 0;
  start = 0;
  for (int digit = 0; digit < radix; ++digit) {
    const std::int64_t distance = with_lower_digits + before[digit] - start;
    for (std::int64_t place = start; place < next[digit]; ++place) {
      to.keys[place + distance] = keys[place];
      if constexpr (is_payload<Value>) to.values[place + distance] = values[place];
    }
    start = next[digit];
    with_lower_digits += rows[rows.size() - 1][digit];
  }
}

template <class Bits, class Value>
void sort(Job& job, const Pairs<Bits, Value>& data, const KeyOrder<Bits>& order) {
  const Split split(data.size(), job.tuning().chunks, most_staged<Bits, Value>);
  const View<std::uint32_t> is_unsorted = zeroed_scratch<std::uint32_t>(job, 1);
  job.launch<find_disorder<Bits>>(split.groups(), data.keys, split, order, is_unsorted);

  Pairs<Bits, Value> from = data;
  auto to = Pairs<Bits, Value>::scratch(job, data.size());
  if constexpr (KeyOrder<Bits>::width / digit_bits % 2 != 0) {
    to.copy_from(job, from);
    std::swap(from, to);
  }
  const View<DigitRow> rows = job.scratch<DigitRow>(split.count() + 1);
  for (int shift = 0; shift < order.width; shift += digit_bits) {
    job.launch<count_digits<Bits>>(split.groups(), from.keys, rows, split, order, shift,
                                   is_unsorted);
    job.launch<sum_down_rows<DigitRow>>(radix, rows, is_unsorted);
    job.launch<move_by_digit<Bits, Value>>(split.groups(), from, to, rows, split, order, shift,
                                           is_unsorted);
    std::swap(from, to);
  }
}

}  // namespace kiln::detail::chunks
