// The two steps that every reduction and scan within a group is made of. They need no identity, and
// give the operator only the folds of neighbouring runs of threads.
#pragma once

#include <bit>
#include <cstdint>
#include <memory>

#include "kiln/kernel/group.hpp"
#include "kiln/kernel/warp.hpp"

namespace kiln::detail {

inline std::int32_t threads_in_group() { return static_cast<std::int32_t>(group::size().size()); }
inline std::int32_t warp_count() { return (threads_in_group() + warp::size() - 1) / warp::size(); }
inline std::int32_t warp_index() {
  return static_cast<std::int32_t>(static_cast<std::uint32_t>(group::linear_index()) /
                                   static_cast<std::uint32_t>(warp::size()));
}

/// A group's last warp may be short.
inline std::int32_t lanes_in_warp() {
  const std::int32_t rest = threads_in_group() % warp::size();
  return rest != 0 && warp_index() == warp_count() - 1 ? rest : warp::size();
}

/// The fold of the values from lane `first` to this one. Lanes from `end` on keep their own.
template <class T>
[[gnu::always_inline]] inline T fold_through_lane(T value, const auto& op, std::int32_t end,
                                                  std::int32_t first = 0) {
  const std::int32_t reach = warp::lane() < end ? warp::lane() - first : 0;
  for (std::int32_t distance = 1; distance < warp::size(); distance *= 2) {
    const T before = warp::shuffle_up(value, distance);
    if (distance <= reach) value = static_cast<T>(op(before, value));
  }
  return value;
}

/// The lanes of this thread's warp that take part in a fold: those that have not ended.
class Lanes {
 public:
  /// For a kernel whose threads all get this far.
  [[gnu::always_inline]] static Lanes all() {
    return {true, warp::lane() - 1, lanes_in_warp() - 1};
  }

  [[gnu::always_inline]] static Lanes remaining() {
    if (kiln_group_is_whole() != 0) return all();
    const std::uint64_t lanes = warp::ballot(true);
    const std::uint64_t before = lanes & ((std::uint64_t{1} << warp::lane()) - 1);
    return {false, 63 - std::countl_zero(before), 63 - std::countl_zero(lanes)};
  }

  /// Whether no thread of the group has ended. It is a constant in the generated code.
  bool is_group_whole() const { return is_group_whole_; }
  bool is_first() const { return previous_ < 0; }
  bool is_last() const { return warp::lane() == last_; }

  /// The first lane gets an unspecified value.
  template <class T>
  [[gnu::always_inline]] T of_previous(const T& value) const {
    if (is_group_whole_) return warp::shuffle_up(value, 1);
    return warp::shuffle(value, is_first() ? warp::lane() : previous_);
  }

  template <class T>
  [[gnu::always_inline]] T of_last(const T& value) const {
    return warp::shuffle(value, last_);
  }

  /// The fold of the values of this lane and those before it.
  template <class T>
  [[gnu::always_inline]] T fold_through(T value, const auto& op) const {
    if (is_group_whole_) return fold_through_lane(value, op, warp::size());
    // The same steps, along a chain that skips the gaps. Each doubles the length of its links.
    std::int32_t link = previous_;
    for (std::int32_t distance = 1; distance < warp::size(); distance *= 2) {
      const std::int32_t source = link < 0 ? warp::lane() : link;
      const T before = warp::shuffle(value, source);
      if (link >= 0) value = static_cast<T>(op(before, value));
      link = warp::shuffle(link, source);
    }
    return value;
  }

 private:
  Lanes(bool is_group_whole, std::int32_t previous, std::int32_t last)
      : is_group_whole_(is_group_whole), previous_(previous), last_(last) {}

  bool is_group_whole_;
  std::int32_t previous_;  ///< Negative for the first.
  std::int32_t last_;
};

template <class T>
struct WarpFolds {
  T before;  ///< Of the warps before this one, if it `has_before`.
  T all;
  bool has_before = false;
};

/// Folds the `total` of the last lane of each of the first `count` warps that has any lanes left.
template <class T>
[[gnu::always_inline]] inline WarpFolds<T> fold_warps(const T& total, const auto& op,
                                                      std::int32_t count,
                                                      const Lanes& lanes = Lanes::all()) {
  constexpr std::int32_t batch = 32;  // All of them, unless warps are narrow.
  T* const slots = shared_array<T, batch>().data();
  std::uint32_t* const is_filled = shared_array<std::uint32_t, batch>().data();
  const std::int32_t own = warp_index();
  WarpFolds<T> folds{total, total};
  bool has_any = false;
  for (std::int32_t first = 0; first < warp_count(); first += batch) {
    const std::int32_t size = warp_count() - first < batch ? warp_count() - first : batch;
    if (!lanes.is_group_whole()) {
      // A warp that has ended cannot say so, and each of the others may be the only one left.
      for (std::int32_t slot = 0; lanes.is_last() && slot < size; ++slot) is_filled[slot] = 0;
      group::barrier();
    }
    if (lanes.is_last() && own >= first && own < first + batch) {
      std::construct_at(slots + (own - first), total);
      if (!lanes.is_group_whole()) is_filled[own - first] = 1;
    }
    group::barrier();
    for (std::int32_t slot = 0; slot < size; ++slot) {
      if (!lanes.is_group_whole() && is_filled[slot] == 0) continue;
      const T next = slots[slot];
      if (first + slot == own) folds = {folds.all, folds.all, has_any};
      if (!has_any) {
        folds.all = next;
      } else if (first + slot < count) {
        folds.all = static_cast<T>(op(folds.all, next));
      }
      has_any = true;
    }
    group::barrier();  // The next batch, or the next round of a loop, writes the same slots.
  }
  return folds;
}

template <class T>
[[gnu::always_inline]] inline T exclusive_scan_of_group(const T& value, const T& initial,
                                                        const auto& op, const Lanes& lanes) {
  const T through_lane = lanes.fold_through(value, op);
  const T before_lane = lanes.of_previous(through_lane);
  const WarpFolds<T> warps = fold_warps(through_lane, op, warp_count(), lanes);
  const T outer = warps.has_before ? static_cast<T>(op(initial, warps.before)) : initial;
  return lanes.is_first() ? outer : static_cast<T>(op(outer, before_lane));
}

}  // namespace kiln::detail
