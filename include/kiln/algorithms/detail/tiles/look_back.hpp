// How a group learns what comes before its tile, within one launch.
//
// The tiles form a Fenwick tree whose radix is the size of a warp. Each publishes the fold of the
// largest aligned block that ends with it, and what precedes a tile is then one run of blocks for
// each digit of its number. Unlike in Merrill and Garland's look-back, timing has no say in the
// order of the steps, so floats round alike in every run.
//
// Groups take their tiles by ticket, so one only ever waits for others that are already running.
#pragma once

#include <algorithm>
#include <atomic>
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

/// A fold that may be of nothing so far.
template <class T>
struct Running {
  T value;
  bool has_begun;

  void append(const T& next, const auto& combine) {
    value = has_begun ? combine(value, next) : next;
    has_begun = true;
  }

  void prepend(const T& earlier, const auto& combine) {
    value = has_begun ? combine(earlier, value) : earlier;
    has_begun = true;
  }
};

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
    return group::broadcast(warp_index() == 0 ? climb(tile, total, combine) : total, 0);
  }

 private:
  /// Each word holds 32 bits of a value and a mark that it is there, so none needs a fence.
  static constexpr int parts = (sizeof(T) + 3) / 4;
  static constexpr std::uint64_t is_there = std::uint64_t{1} << 32;
  static constexpr int first_word = 16;  ///< The ticket has a cache line to itself.

  /// It publishes as soon as it can, so that no wait is longer than the tree is high.
  [[gnu::always_inline]] T climb(std::uint32_t tile, const T& total, const auto& combine) const {
    const auto radix = static_cast<std::uint32_t>(warp::size());
    Running<T> earlier{total, false};
    bool has_published = false;
    for (std::uint32_t block = tile, length = 1; block > 0 || !has_published;
         block /= radix, length *= radix) {
      const auto digit = static_cast<int>(block % radix);
      if (digit < warp::size() - 1 && !has_published) {
        Running<T> whole = earlier;
        whole.append(total, combine);
        if (warp::lane() == 0) publish(tile, whole.value);
        has_published = true;
      }
      if (digit == 0) continue;
      const std::uint32_t other = block - digit + std::min(warp::lane(), digit - 1);
      const T fold = fold_through_lane(await((other + 1) * length - 1, total), combine, digit);
      earlier.prepend(warp::shuffle(fold, digit - 1), combine);
    }
    return earlier.value;
  }

  std::atomic_ref<std::uint64_t> word(std::uint32_t tile, int part) const {
    return std::atomic_ref(words_[first_word + std::int64_t{tile} * parts + part]);
  }

  void publish(std::uint32_t tile, const T& value) const {
    std::uint32_t bits[parts] = {};
    __builtin_memcpy(bits, static_cast<const void*>(&value), sizeof(T));
    for (int part = 0; part < parts; ++part) {
      word(tile, part).store(is_there | settled(bits[part]), std::memory_order_relaxed);
    }
  }

  /// Overwrites `value`, since a T need have no default constructor.
  [[gnu::always_inline]] T await(std::uint32_t tile, T value) const {
    std::uint32_t bits[parts];
    std::uint64_t common = 0;
    do {
      common = is_there;
      for (int part = 0; part < parts; ++part) {
        const std::uint64_t found = word(tile, part).load(std::memory_order_relaxed);
        common &= found;
        bits[part] = static_cast<std::uint32_t>(found);
      }
    } while (warp::any(common == 0));
    __builtin_memcpy(static_cast<void*>(&value), bits, sizeof(T));
    return value;
  }

  View<std::uint64_t> words_;
};

}  // namespace kiln::detail::tiles
