// How a group learns what comes before its tile, within one launch: Merrill and Garland's
// decoupled look-back.
//
// A group publishes its tile's own total as soon as it has that, and later the total of all tiles
// up to and including it. To find the second, it walks back over tiles until one has published it.
// Groups take their tiles by ticket, so one only ever waits for others that are already running.
#pragma once

#include <atomic>
#include <bit>
#include <cstdint>

#include "kiln/algorithms/detail/each.hpp"
#include "kiln/detail/folds.hpp"
#include "kiln/kernel/atomic.hpp"

namespace kiln::detail::tiles {

/// No device that a page has promises that a group runs while another waits for it, so a page does
/// not carry the kernels that need that.
#if defined(__EMSCRIPTEN__)
inline constexpr bool may_look_back = false;
#else
inline constexpr bool may_look_back = true;
#endif

[[gnu::always_inline]] inline int take_ticket(std::uint32_t& counter) {
  const std::uint32_t ticket = group::index().x == 0 ? atomic::add(counter, 1) : 0;
  return static_cast<int>(group::broadcast(ticket, 0));
}

/// Each word holds a state and a part of a value, so that neither needs a fence.
template <class T>
class LookBack {
 public:
  LookBack(Job& job, std::int64_t tiles)
      : words_(zeroed_scratch<std::uint64_t>(job, first_word + tiles * parts)) {}

  [[gnu::always_inline]] int take_tile() const {
    return take_ticket(words_.template cast<std::uint32_t>()[0]);
  }

  /// The fold of the tiles before this one, if there are any.
  [[gnu::always_inline]] T before(int tile, const T& total, const auto& combine) const {
    if (group::index().x == 0) publish(tile, {tile == 0 ? State::through : State::own, total});
    T earlier = total;
    if (tile > 0 && warp_index() == 0) {
      earlier = walk_back(tile, combine);
      if (warp::lane() == 0) publish(tile, {State::through, combine(earlier, total)});
    }
    return group::broadcast(earlier, 0);
  }

 private:
  enum class State : std::uint8_t { unready, own, through };

  struct Status {
    State state;
    T value;
  };

  static constexpr int parts = (sizeof(T) + 3) / 4;
  static constexpr int first_word = 16;  ///< The ticket has a cache line to itself.

  std::atomic_ref<std::uint64_t> word(int tile, int part) const {
    return std::atomic_ref(words_[first_word + std::int64_t{tile} * parts + part]);
  }

  void publish(int tile, const Status& status) const {
    for (int part = 0; part < parts; ++part) {
      const auto bits =
          static_cast<std::uint32_t>(static_cast<std::uint64_t>(status.value) >> 32 * part);
      word(tile, part)
          .store(static_cast<std::uint64_t>(status.state) << 32 | bits, std::memory_order_relaxed);
    }
  }

  Status read(int tile) const {
    const std::uint64_t low = word(tile, 0).load(std::memory_order_relaxed);
    const std::uint64_t high = parts == 1 ? low : word(tile, 1).load(std::memory_order_relaxed);
    const State state = low >> 32 == high >> 32 ? static_cast<State>(low >> 32) : State::unready;
    return {state, static_cast<T>((parts == 1 ? 0 : high << 32) | static_cast<std::uint32_t>(low))};
  }

  /// Each lane reads one tile of a window, which moves back until it has one that is through.
  [[gnu::always_inline]] T walk_back(int tile, const auto& combine) const {
    T fold{};
    for (int end = tile;; end -= warp::size()) {
      const int other = std::max(end - warp::size() + warp::lane(), 0);
      Status status{};
      do {
        status = read(other);
      } while (warp::any(status.state == State::unready));
      const std::uint64_t through = warp::ballot(status.state == State::through);
      const int first = static_cast<int>(std::bit_width(through | 1)) - 1;
      const T window = warp::shuffle(fold_through_lane(status.value, combine, warp::size(), first),
                                     warp::size() - 1);
      fold = end == tile ? window : combine(window, fold);
      if (through != 0) return fold;
    }
  }

  View<std::uint64_t> words_;
};

}  // namespace kiln::detail::tiles
