// The two steps that every reduction and scan within a group is made of. They need no identity, and
// give the operator only the folds of neighbouring runs of threads.
#pragma once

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

template <class T>
struct WarpFolds {
  T before;  ///< Of the warps before this one, if there are any.
  T all;
};

/// Folds the `total` of the last lane of each of the first `count` warps.
template <class T>
[[gnu::always_inline]] inline WarpFolds<T> fold_warps(const T& total, const auto& op,
                                                      std::int32_t count) {
  constexpr std::int32_t batch = 32;  // All of them, unless warps are narrow.
  T* const slots = shared_array<T, batch>().data();
  const std::int32_t own = warp_index();
  WarpFolds<T> folds{total, total};
  for (std::int32_t first = 0; first < warp_count(); first += batch) {
    if (warp::lane() == lanes_in_warp() - 1 && own >= first && own < first + batch) {
      std::construct_at(slots + (own - first), total);
    }
    group::barrier();
    const std::int32_t filled = warp_count() - first < batch ? warp_count() - first : batch;
    for (std::int32_t slot = 0; slot < filled; ++slot) {
      const T next = slots[slot];
      if (first + slot == own) folds.before = folds.all;
      if (first + slot == 0) {
        folds.all = next;
      } else if (first + slot < count) {
        folds.all = static_cast<T>(op(folds.all, next));
      }
    }
    group::barrier();  // The next batch, or the next round of a loop, writes the same slots.
  }
  return folds;
}

}  // namespace kiln::detail
