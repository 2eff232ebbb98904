// One tile's part in one pass of a radix sort. The group orders it by one digit in shared memory,
// so that it can write the keys of each digit side by side.
#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>

#include "kiln/algorithms/detail/radix_key.hpp"
#include "kiln/algorithms/detail/tiles/histogram.hpp"
#include "kiln/algorithms/detail/tiles/tile.hpp"
#include "kiln/detail/folds.hpp"

namespace kiln::detail::tiles {

/// No thread of a sort ends early, so this need not ask.
template <class T>
[[gnu::always_inline]] inline T sum_before_thread(T value) {
  return exclusive_scan_of_group(value, T{0}, std::plus<>{}, Lanes::all());
}

inline constexpr int digit_bits = 8;
inline constexpr int radix = 1 << digit_bits;

/// Threads rank their keys in teams of this many, whatever the size of a warp.
inline constexpr int team_size = 16;
inline constexpr int most_keys = 32;

template <class Bits, class Value>
struct SortPass {
  /// What goes through shared memory with a key. A large value stays where it is until its place is
  /// known, and its position stands for it.
  static constexpr bool carries_values = is_payload<Value> && sizeof(Value) <= 8;
  using Carried = std::conditional_t<carries_values, Value, std::uint16_t>;
  static constexpr int item_bytes = sizeof(Bits) + (is_payload<Value> ? sizeof(Carried) : 0);

  View<const Bits> keys;
  View<const Value> values;
  View<Bits> sorted_keys;
  View<Value> sorted_values;
  KeyOrder<Bits> order;
  int shift;
  TileShape shape;  ///< With runs of one.

  std::uint32_t digit(Bits key) const { return order.digit(key, shift, digit_bits); }

  int shared_bytes() const {
    return shape.size() * item_bytes + shape.threads / team_size * radix * 4;
  }
};

/// Gives each key of a team the next position for its digit, in order of iterations and then
/// members.
///
/// Each team has a word for each digit. Its low half is a count, and later the next position. In
/// its high half the members that have this digit in an iteration each set a bit, and so find each
/// other. That is quicker than a vote on each bit of the digit, and needs no warp operation.
class Ranker {
 public:
  explicit Ranker(std::uint32_t* table)
      : table_(table), row_(table + group::index().x / team_size * radix) {}

  void clear() const {
    share_out(teams() * radix, [&](int word) { table_[word] = 0; });
  }

  void count(std::uint32_t digit) const { atomic::add(row_[digit], 1); }

  std::uint32_t total(int digit) const {
    std::uint32_t sum = 0;
    for (int team = 0; team < teams(); ++team) sum += table_[team * radix + digit];
    return sum;
  }

  /// Turns each team's count of a digit into its first position.
  void start_at(int digit, std::uint32_t position) const {
    for (int team = 0; team < teams(); ++team) {
      position += std::exchange(table_[team * radix + digit], position);
    }
  }

  [[gnu::always_inline]] std::uint32_t take_position(std::uint32_t digit) const {
    const std::uint32_t own_bit = first_member << group::index().x % team_size;
    atomic::bit_or(row_[digit], own_bit);
    wait_for_team();
    const std::uint32_t word = row_[digit];
    const std::uint32_t position =
        (word & (first_member - 1)) + std::popcount(word & (own_bit - first_member));
    wait_for_team();
    if ((word & ~own_bit) < own_bit) row_[digit] = position + 1;  // By the last with this digit.
    wait_for_team();
    return position;
  }

 private:
  static constexpr std::uint32_t first_member = 1U << (32 - team_size);

  static int teams() { return group::size().x / team_size; }

  [[gnu::always_inline]] static void wait_for_team() {
    warp::size() >= team_size ? warp::barrier() : group::barrier();
  }

  std::uint32_t* table_;
  std::uint32_t* row_;  ///< This team's.
};

/// Thread d of the group looks after digit d, with its own `places`. It calls `announce` with the
/// tile's count of that digit as early as it can, and `claim`, which says where in the output those
/// keys go, as late.
template <class Bits, class Value, class Places>
[[gnu::always_inline]] inline void sort_tile(const SortPass<Bits, Value>& pass, std::int64_t number,
                                             Places& places) {
  using Pass = SortPass<Bits, Value>;
  using Carried = Pass::Carried;
  using Offset = Places::Offset;
  const int thread = group::index().x;
  const int size = group::size().x * pass.shape.iterations;
  std::byte* const shared = dynamic_shared<std::byte>().data();
  auto* const ordered_keys = reinterpret_cast<Bits*>(shared);
  auto* const ordered_values = reinterpret_cast<Carried*>(ordered_keys + size);
  const Ranker ranker(reinterpret_cast<std::uint32_t*>(shared + size * Pass::item_bytes));
  const auto moves = shared_array<Offset, radix>();  // From a position to an index in the output.

  // What fills out the last tile sorts to its end, and is left there.
  const Tile tile(pass.shape, number, pass.keys.size(), team_size);
  const Items<Bits, most_keys> keys(tile, pass.keys, [&] { return pass.order.last(); });
  ranker.clear();
  group::barrier();
  tile.for_all([&](int iteration, int) { ranker.count(pass.digit(keys[iteration])); });
  group::barrier();

  const bool has_digit = thread < radix;
  const std::uint32_t count = has_digit ? ranker.total(thread) : 0;
  if (has_digit) places.announce(count);
  Items<Carried, most_keys> values;
  if constexpr (Pass::carries_values) {
    tile.for_each(
        [&](int iteration, int) { values.set(iteration, pass.values[tile.index(iteration, 0)]); },
        [&](int iteration, int) { values.set(iteration, {}); });
  }
  const std::uint32_t start = sum_before_thread(count);
  if (has_digit) ranker.start_at(thread, start);

  // Keys that are small or alike often have one digit throughout, and would all fight for its word.
  const bool is_in_order = group::barrier_or(count == static_cast<std::uint32_t>(size));

  const auto place = [&](int iteration, std::uint32_t position) {
    ordered_keys[position] = keys[iteration];
    if constexpr (Pass::carries_values) {
      ordered_values[position] = values[iteration];
    } else if constexpr (is_payload<Value>) {
      ordered_values[position] = static_cast<Carried>(tile.position(iteration));
    }
  };
  if (is_in_order) {
    for (int iteration = 0; iteration < tile.iterations(); ++iteration)
      place(iteration, tile.position(iteration));
  } else {
    for (int iteration = 0; iteration < tile.iterations(); ++iteration) {
      place(iteration, ranker.take_position(pass.digit(keys[iteration])));
    }
  }
  if (has_digit) moves[thread] = places.claim(count) - start;
  group::barrier();

  const auto write = [&](int position) {
    const Bits key = ordered_keys[position];
    const Offset index = moves[pass.digit(key)] + position;
    pass.sorted_keys[index] = key;
    if constexpr (Pass::carries_values) {
      pass.sorted_values[index] = ordered_values[position];
    } else if constexpr (is_payload<Value>) {
      pass.sorted_values[index] = pass.values[tile.start() + ordered_values[position]];
    }
  };
  if (tile.is_whole()) {
    for (int iteration = 0; iteration < tile.iterations(); ++iteration)
      write(iteration * group::size().x + thread);
  } else {
    share_out(tile.count(), write);
  }
}

}  // namespace kiln::detail::tiles
