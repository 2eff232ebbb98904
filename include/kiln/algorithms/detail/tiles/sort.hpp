// A radix sort, from the lowest digit up, between the input and one copy of its size.
//
// Where groups may look back, it is Adinets and Merrill's one-sweep sort: all digits are counted
// once, and then each pass reads and writes the keys once. Elsewhere each group takes a span of
// tiles, and a pass starts by counting each span.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <utility>

#include "kiln/algorithms/detail/tiles/look_back.hpp"
#include "kiln/algorithms/detail/tiles/sort_tile.hpp"

namespace kiln::detail::tiles {

/// The tiles that each group takes, in a kernel that has fewer groups than tiles.
struct Spans {
  int tiles;
  int tiles_each;

  Spans(std::int64_t tile_count, int most_groups)
      : tiles(static_cast<int>(tile_count)),
        tiles_each(static_cast<int>(count_of_parts(tile_count, most_groups))) {}

  int count() const { return static_cast<int>(count_of_parts(tiles, tiles_each)); }
  int begin() const { return grid::index().x * tiles_each; }
  int end() const { return std::min(begin() + tiles_each, tiles); }
};

/// Counts `digits` digits of each key in the group's span, from `shift` up, and gives `sink` the
/// counts: first those of the lowest digit's values, and so on.
template <int digits, class Bits, class Sink>
KILN_DETAIL_COOPERATES void count_digits(View<const Bits> keys, const KeyOrder<Bits>& order,
                                         int shift, const Spans& spans, const TileShape& shape,
                                         const Sink& sink) {
  const auto counts = shared_array<std::uint32_t, digits * radix>();
  share_out(digits * radix, [&](int slot) { counts[slot] = 0; });
  group::barrier();
  for (int number = spans.begin(); number < spans.end(); ++number) {
    const Tile tile(shape, number, keys.size());
    const Items<Bits, most_keys> items(tile, keys, [] { return Bits{}; });
    tile.for_each([&](int iteration, int step) {
      for (int digit = 0; digit < digits; ++digit) {
        const auto value =
            order.digit(items[tile.item(iteration, step)], shift + digit * digit_bits, digit_bits);
        atomic::add(counts[digit * radix + value], 1);
      }
    });
  }
  group::barrier();
  share_out(digits * radix, [&](int slot) { sink(slot, counts[slot]); });
}

// --- One sweep -----------------------------------------------------------------------------------

/// A look-back for one digit, whose status is one word. A pass leaves every word `through`, and
/// marks it with its own parity, so the next can tell it is stale without the words being cleared.
class DigitLookBack {
 public:
  using Offset = std::uint32_t;

  static constexpr std::uint32_t count_mask = (1U << 30) - 1;

  DigitLookBack(View<std::uint32_t> statuses, int tile, int pass, Offset start)
      : own_(&statuses[tile * radix + group::index().x % radix]),
        is_first_(tile == 0),
        parity_(pass % 2 == 0 ? parity_bit : 0),
        start_(start) {}

  void announce(std::uint32_t count) const {
    publish(is_first_ ? through | (start_ + count) : count);
  }

  Offset claim(std::uint32_t count) const {
    if (is_first_) return start_;
    Offset before = 0;
    for (std::uint32_t* other = own_ - radix;;) {
      const std::uint32_t status = std::atomic_ref(*other).load(std::memory_order_relaxed);
      if ((status & parity_bit) != parity_) continue;
      before += status & count_mask;
      if ((status & through) != 0) break;
      other -= radix;
    }
    publish(through | (before + count));
    return before;
  }

 private:
  static constexpr std::uint32_t through = 1U << 30;
  static constexpr std::uint32_t parity_bit = 1U << 31;

  void publish(std::uint32_t status) const {
    std::atomic_ref(*own_).store(parity_ | status, std::memory_order_relaxed);
  }

  std::uint32_t* own_;
  bool is_first_;
  std::uint32_t parity_;
  Offset start_;  ///< Only the first tile knows it, and the others learn it from there.
};

struct AddedTo {
  View<std::uint32_t> counts;

  void operator()(int slot, std::uint32_t count) const { atomic::add(counts[slot], count); }
};

/// Where each digit's keys start, given how many there are of each.
[[gnu::always_inline]] inline std::uint32_t start_of_digit(View<const std::uint32_t> counts) {
  const int digit = group::index().x;
  return sum_before_thread(digit < radix ? counts[digit] : 0);
}

template <class Bits, class Value>
KILN_DETAIL_COOPERATES void sweep(const SortPass<Bits, Value>& pass,
                                  View<const std::uint32_t> counts, View<std::uint32_t> tickets,
                                  View<std::uint32_t> statuses) {
  const int number = pass.shift / digit_bits;
  const int tile = take_ticket(tickets[number]);
  const std::uint32_t start = tile == 0 ? start_of_digit(counts.subview(number * radix, radix)) : 0;
  DigitLookBack places(statuses, tile, number, start);
  sort_tile(pass, tile, places);
}

template <class Bits, class Value>
void sort_in_sweeps(Job& job, const SortPass<Bits, Value>& first, auto for_each_pass) {
  constexpr int digits = sizeof(Bits);
  const std::int64_t tiles = count_of_parts(first.keys.size(), first.shape.size());
  const auto words = zeroed_scratch<std::uint32_t>(job, (digits + 1 + tiles) * radix);
  const auto counts = words.subview(0, digits * radix);
  const auto tickets = words.subview(digits * radix, digits);
  const auto statuses = words.subview((digits + 1) * radix);

  const TilesTuning& tuning = job.tuning().tiles;
  const auto shape = TileShape::of<Bits>(tuning.histogram);
  const Spans spans(count_of_parts(first.keys.size(), shape.size()), tuning.most_groups);
  job.launch<count_digits<digits, Bits, AddedTo>>(shape.groups(spans.count()), first.keys,
                                                  first.order, 0, spans, shape, AddedTo{counts});
  for_each_pass([&](const SortPass<Bits, Value>& pass) {
    job.launch<sweep<Bits, Value>>(pass.shape.groups(tiles, pass.shared_bytes()), pass, counts,
                                   tickets, statuses);
  });
}

// --- Spans ---------------------------------------------------------------------------------------

/// A row for each digit, and a column for each span.
struct SpanCounts {
  View<std::int64_t> counts;

  std::int64_t& at(int digit, int span, int spans) const { return counts[digit * spans + span]; }
  void operator()(int digit, std::uint32_t count) const {
    at(digit, grid::index().x, grid::size().x) = count;
  }
};

/// With up to this many spans, each adds up the counts for itself, which saves a launch.
inline constexpr int few_spans = 32;

/// Each group makes one row's counts their exclusive scan, and notes the total.
KILN_DETAIL_COOPERATES inline void scan_spans(const SpanCounts& table, int spans,
                                              View<std::int64_t> totals) {
  const int digit = grid::index().x;
  const int each = static_cast<int>(count_of_parts(spans, group::size().x));
  const int first = std::min(group::index().x * each, spans);
  const int end = std::min(first + each, spans);
  std::int64_t sum = 0;
  for (int span = first; span < end; ++span) sum += table.at(digit, span, spans);
  sum = sum_before_thread(sum);
  for (int span = first; span < end; ++span)
    sum += std::exchange(table.at(digit, span, spans), sum);
  if (group::index().x == group::size().x - 1) totals[digit] = sum;
}

/// Where the group's keys of this thread's digit start in the output.
[[gnu::always_inline]] inline std::int64_t start_in_span(const SpanCounts& table,
                                                         View<const std::int64_t> totals) {
  const int digit = group::index().x % radix;
  const int spans = grid::size().x;
  std::int64_t before = 0;
  std::int64_t total = 0;
  if (spans > few_spans) {
    before = table.at(digit, grid::index().x, spans);
    total = totals[digit];
  } else {
    for (int span = 0; span < spans; ++span) {
      if (span == grid::index().x) before = total;
      total += table.at(digit, span, spans);
    }
  }
  return sum_before_thread(total) + before;
}

struct NextPlace {
  using Offset = std::int64_t;

  Offset next;

  void announce(std::uint32_t /*count*/) const {}
  Offset claim(std::uint32_t count) { return std::exchange(next, next + count); }
};

template <class Bits, class Value>
KILN_DETAIL_COOPERATES void sort_span(const SortPass<Bits, Value>& pass, const Spans& spans,
                                      const SpanCounts& table, View<const std::int64_t> totals) {
  NextPlace places{start_in_span(table, totals)};
  for (int tile = spans.begin(); tile < spans.end(); ++tile) sort_tile(pass, tile, places);
}

template <class Bits, class Value>
void sort_in_spans(Job& job, const SortPass<Bits, Value>& first, auto for_each_pass) {
  const TileShape shape = first.shape;
  const std::int64_t tiles = count_of_parts(first.keys.size(), shape.size());
  const int most_groups = job.tuning().tiles.most_groups;
  const Spans spans(tiles, most_groups);
  const SpanCounts table{
      job.scratch<std::int64_t>(std::min<std::int64_t>(tiles, most_groups) * radix)};
  const auto totals = job.scratch<std::int64_t>(radix);
  for_each_pass([&](const SortPass<Bits, Value>& pass) {
    job.launch<count_digits<1, Bits, SpanCounts>>(shape.groups(spans.count()), pass.keys,
                                                  pass.order, pass.shift, spans, shape, table);
    if (spans.count() > few_spans) {
      job.launch<scan_spans>(Groups{radix, radix}, table, spans.count(), totals);
    }
    job.launch<sort_span<Bits, Value>>(shape.groups(spans.count(), pass.shared_bytes()), pass,
                                       spans, table, totals);
  });
}

// --- Either --------------------------------------------------------------------------------------

template <class Bits, class Value>
void sort(Job& job, View<Bits> keys, View<Value> values, const KeyOrder<Bits>& order) {
  using Pass = SortPass<Bits, Value>;
  const TilesTuning& tuning = job.tuning().tiles;
  const SortTuning& own = is_payload<Value> ? tuning.sort_pairs : tuning.sort_keys;
  const TileShape shape{own.threads, 1,
                        std::clamp(own.thread_bytes / Pass::item_bytes, 1, most_keys)};
  const auto other_keys = job.scratch<Bits>(keys.size());
  const auto other_values = job.scratch<Value>(values.size());
  const Pass there{keys, values, other_keys, other_values, order, 0, shape};
  const Pass back{other_keys, other_values, keys, values, order, 0, shape};
  const auto for_each_pass = [&](auto launch) {
    for (int digit = 0; digit < int{sizeof(Bits)}; ++digit) {
      Pass pass = digit % 2 == 0 ? there : back;
      pass.shift = digit * digit_bits;
      launch(pass);
    }
  };

  // With keys of one byte, a sweep saves nothing, and its statuses would be large beside them.
  if constexpr (may_look_back && sizeof(Bits) > 1) {
    if (tuning.looks_back && keys.size() + shape.size() <= DigitLookBack::count_mask) {
      return sort_in_sweeps(job, there, for_each_pass);
    }
  }
  sort_in_spans(job, there, for_each_pass);
  if constexpr (sizeof(Bits) == 1) {
    job.copy(other_keys, keys);
    if constexpr (is_payload<Value>) job.copy(other_values, values);
  }
}

}  // namespace kiln::detail::tiles
