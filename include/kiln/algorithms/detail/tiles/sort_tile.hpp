// One tile's part in one pass of a radix sort. The group orders it by one digit in shared memory,
// so that it can write the keys of each digit side by side.
#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <type_traits>

#include "kiln/algorithms/detail/radix_key.hpp"
#include "kiln/algorithms/detail/tiles/histogram.hpp"
#include "kiln/algorithms/detail/tiles/tile.hpp"
#include "kiln/kernel/collectives.hpp"

namespace kiln::detail::tiles {

inline constexpr int digit_bits = 8;
inline constexpr int radix = 1 << digit_bits;

/// Threads rank their keys in teams of this many, whatever the size of a warp.
inline constexpr int team_size = 32;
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
  Specialized<int> votes;

  std::uint32_t digit(Bits key) const { return order.digit(key, shift, digit_bits); }

  int shared_bytes() const {
    const int table = shape.threads / team_size * radix * int{sizeof(std::uint32_t)};
    return shape.size() * item_bytes + (votes ? 1 : 2) * table;
  }
};

/// Gives each key of a team the next position for its digit, in order of rounds and then lanes.
class Ranker {
 public:
  /// `tables` has a counter for each team and digit. Unless it `votes`, it has as many masks next.
  Ranker(std::uint32_t* tables, int votes)
      : tables_(tables),
        counters_(tables + group::index().x / team_size * radix),
        masks_(counters_ + teams() * radix),
        votes_(votes) {}

  void clear() const {
    for (int first = 0; first < radix; first += team_size) {
      counters_[first + member()] = 0;
      if (!votes_) masks_[first + member()] = 0;
    }
  }

  void count(std::uint32_t digit) const { atomic::add(counters_[digit], 1); }

  std::uint32_t total(int digit) const {
    std::uint32_t sum = 0;
    for (int team = 0; team < teams(); ++team) sum += tables_[team * radix + digit];
    return sum;
  }

  /// Turns each team's count of a digit into its first position.
  void start_at(int digit, std::uint32_t position) const {
    for (int team = 0; team < teams(); ++team) {
      position += std::exchange(tables_[team * radix + digit], position);
    }
  }

  [[gnu::always_inline]] std::uint32_t take_position(std::uint32_t digit) const {
    const std::uint32_t peers = votes_ ? peers_by_votes(digit) : peers_by_masks(digit);
    if (votes_ == 2) {
      const int leader = 31 - std::countl_zero(peers);
      const std::uint32_t below = std::popcount(peers & ((1U << member()) - 1));
      std::uint32_t start = 0;
      if (member() == leader) start = atomic::add(counters_[digit], below + 1);
      return warp::shuffle(start, leader) + below;
    }
    const std::uint32_t position = counters_[digit] + std::popcount(peers & ((1U << member()) - 1));
    wait_for_team();
    if (peers >> member() == 1) {
      counters_[digit] = position + 1;
      if (!votes_) masks_[digit] = 0;
    }
    wait_for_team();
    return position;
  }

 private:
  static int teams() { return group::size().x / team_size; }
  static int member() { return group::index().x % team_size; }

  [[gnu::always_inline]] static void wait_for_team() {
    warp::size() >= team_size ? warp::barrier() : group::barrier();
  }

  // Each of these has a bit for each member with the same digit.

  [[gnu::always_inline]] static std::uint32_t peers_by_votes(std::uint32_t digit) {
    std::uint32_t differing = 0;
    for (int bit = 0; bit < digit_bits; ++bit) {
      const bool is_set = (digit & 1U << bit) != 0;
      differing |= static_cast<std::uint32_t>(warp::ballot(is_set)) ^ (is_set ? ~0U : 0U);
    }
    return ~differing;
  }

  [[gnu::always_inline]] std::uint32_t peers_by_masks(std::uint32_t digit) const {
    atomic::bit_or(masks_[digit], 1U << member());
    wait_for_team();
    return masks_[digit];
  }

  std::uint32_t* tables_;
  std::uint32_t* counters_;  ///< This team's.
  std::uint32_t* masks_;
  int votes_;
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
  const int size = group::size().x * pass.shape.rounds;
  std::byte* const shared = dynamic_shared<std::byte>().data();
  auto* const ordered_keys = reinterpret_cast<Bits*>(shared);
  auto* const ordered_values = reinterpret_cast<Carried*>(ordered_keys + size);
  const Ranker ranker(reinterpret_cast<std::uint32_t*>(shared + size * Pass::item_bytes),
                      pass.votes);
  const auto moves = shared_array<Offset, radix>();  // From a position to an index in the output.

  // What fills out the last tile sorts to its end, and is left there.
  const Tile tile(pass.shape, number, pass.keys.size(), team_size);
  const Items<Bits, most_keys> keys(tile, pass.keys, [&] { return pass.order.last(); });
  ranker.clear();
  group::barrier();
  tile.for_all([&](int round, int) { ranker.count(pass.digit(keys[round])); });
  group::barrier();

  const bool has_digit = thread < radix;
  const std::uint32_t count = has_digit ? ranker.total(thread) : 0;
  if (has_digit) places.announce(count);
  Items<Carried, most_keys> values;
  if constexpr (Pass::carries_values) {
    tile.for_each([&](int round, int) { values.set(round, pass.values[tile.index(round, 0)]); },
                  [&](int round, int) { values.set(round, {}); });
  }
  const std::uint32_t start = group::exclusive_scan(count);
  if (has_digit) ranker.start_at(thread, start);
  group::barrier();

  for (int round = 0; round < tile.rounds(); ++round) {
    const std::uint32_t position = ranker.take_position(pass.digit(keys[round]));
    ordered_keys[position] = keys[round];
    if constexpr (Pass::carries_values) {
      ordered_values[position] = values[round];
    } else if constexpr (is_payload<Value>) {
      ordered_values[position] = static_cast<Carried>(tile.position(round));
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
    for (int round = 0; round < tile.rounds(); ++round) write(round * group::size().x + thread);
  } else {
    share_out(tile.count(), write);
  }
}

}  // namespace kiln::detail::tiles
