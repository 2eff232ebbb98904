// A group's threads, in order of their linear index, form warps of 32.
//
// All of a warp's threads must reach the same barrier, shuffle or vote; other warps need not. A
// thread that has returned has no vote, and what is read from it is unspecified.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kiln/detail/intrinsics.hpp"
#include "kiln/detail/view_parts.hpp"

namespace kiln::detail {

/// A word of a struct may be padding, which has no value. To pass it to any other function is
/// undefined, and Clang then drops the code that leads there.
#if defined(__clang__)
[[gnu::always_inline]] inline std::uint32_t settled([[clang::maybe_undef]] std::uint32_t word) {
#else
inline std::uint32_t settled(std::uint32_t word) {
#endif
  return word;
}

/// Moves a value between lanes, a word at a time.
template <auto move, class T>
[[gnu::always_inline]] inline T shuffled(T value, std::int32_t how, std::int32_t width) {
  static_assert(std::is_trivially_destructible_v<T>, "a shuffle copies a value's bytes");
  std::uint32_t words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, static_cast<const void*>(&value), sizeof(T));
  for (std::uint32_t& word : words) word = move(settled(word), how, width);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

/// The width of a shuffle, made from an integer. The default is the whole warp.
struct ShuffleWidth {
  std::int32_t lanes;

  [[gnu::always_inline]] ShuffleWidth() : lanes(kiln_warp_size()) {}

  [[gnu::always_inline]] ShuffleWidth(IntegerLike auto number, SourceLine where = {})
      : lanes(static_cast<std::int32_t>(number)) {
    const auto width = static_cast<std::int64_t>(number);
    where.check(width > 0 && width <= kiln_warp_size() && (width & (width - 1)) == 0,
                "a shuffle's width is {0}: use a power of two from 1 to {1}, the warp's size",
                width, kiln_warp_size());
  }
};

/// A step that leaves the warp from every lane is the same as none.
inline std::int32_t zero_past_warp(std::int32_t step) {
  return step >= 0 && step < kiln_warp_size() ? step : 0;
}

}  // namespace kiln::detail

namespace kiln::warp {

/// 32, unless `debug` is given another size, and 1 on `webgl`. It is a constant in the generated
/// code.
inline std::int32_t size() { return kiln_warp_size(); }
inline std::int32_t lane() { return kiln_lane(); }

// A shuffle's `width` is a power of two up to `size()`. It cuts the warp into segments of that many
// lanes, each of which acts as a warp of its own.

/// The `value` of the segment's lane `source`, modulo the width.
template <class T>
[[nodiscard, gnu::always_inline]] inline T shuffle(const T& value, std::int32_t source,
                                                   detail::ShuffleWidth width = {}) {
  return detail::shuffled<kiln_shuffle>(value, source, width.lanes);
}

/// The `value` of `lane() - distance` or `lane() + distance`. If the segment has no such lane, the
/// thread's own.
template <class T>
[[nodiscard, gnu::always_inline]] inline T shuffle_up(const T& value, std::int32_t distance,
                                                      detail::ShuffleWidth width = {}) {
  return detail::shuffled<kiln_shuffle_up>(value, detail::zero_past_warp(distance), width.lanes);
}
template <class T>
[[nodiscard, gnu::always_inline]] inline T shuffle_down(const T& value, std::int32_t distance,
                                                        detail::ShuffleWidth width = {}) {
  return detail::shuffled<kiln_shuffle_down>(value, detail::zero_past_warp(distance), width.lanes);
}

/// The `value` of `lane() ^ mask`, which may be in an earlier segment. If it is past the end of
/// this one, the thread's own.
template <class T>
[[nodiscard, gnu::always_inline]] inline T shuffle_xor(const T& value, std::int32_t mask,
                                                       detail::ShuffleWidth width = {}) {
  return detail::shuffled<kiln_shuffle_xor>(value, detail::zero_past_warp(mask), width.lanes);
}

/// Waits for the warp. What any of its threads wrote before is visible to all of them afterwards.
[[gnu::always_inline]] inline void barrier() { kiln_warp_barrier(); }

/// Bit n is set if `vote` holds in lane n.
[[nodiscard, gnu::always_inline]] inline std::uint64_t ballot(bool vote) {
  return kiln_ballot(vote);
}
[[nodiscard, gnu::always_inline]] inline bool any(bool vote) { return ballot(vote) != 0; }
[[nodiscard, gnu::always_inline]] inline bool all(bool vote) { return ballot(!vote) == 0; }

}  // namespace kiln::warp
