// A group's threads, in order of their linear index, form warps of the device's size.
//
// All of a warp's threads must reach the same barrier, shuffle or vote; other warps need not. A
// thread that has returned has no vote, and what is read from it is unspecified.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kiln/detail/intrinsics.hpp"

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
[[gnu::always_inline]] inline T shuffled(T value, std::int32_t how) {
  static_assert(std::is_trivially_destructible_v<T>, "a shuffle copies a value's bytes");
  std::uint32_t words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, static_cast<const void*>(&value), sizeof(T));
  for (std::uint32_t& word : words) word = move(settled(word), how);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

/// A step that leaves the warp from every lane is the same as none.
inline std::int32_t zero_past_warp(std::int32_t step) {
  return step >= 0 && step < kiln_warp_size() ? step : 0;
}

}  // namespace kiln::detail

namespace kiln::warp {

/// A power of two, up to 64. It is a constant in the generated code.
inline std::int32_t size() { return kiln_warp_size(); }
inline std::int32_t lane() { return kiln_lane(); }

/// The `value` of the lane `source`, modulo the warp's size.
template <class T>
[[nodiscard, gnu::always_inline]] inline T shuffle(const T& value, std::int32_t source) {
  return detail::shuffled<kiln_shuffle>(value, source);
}

/// The `value` of `lane() - distance`, `lane() + distance` or `lane() ^ mask`. If the warp has no
/// such lane, the thread's own.
template <class T>
[[nodiscard, gnu::always_inline]] inline T shuffle_up(const T& value, std::int32_t distance) {
  return detail::shuffled<kiln_shuffle_up>(value, detail::zero_past_warp(distance));
}
template <class T>
[[nodiscard, gnu::always_inline]] inline T shuffle_down(const T& value, std::int32_t distance) {
  return detail::shuffled<kiln_shuffle_down>(value, detail::zero_past_warp(distance));
}
template <class T>
[[nodiscard, gnu::always_inline]] inline T shuffle_xor(const T& value, std::int32_t mask) {
  return detail::shuffled<kiln_shuffle_xor>(value, detail::zero_past_warp(mask));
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
