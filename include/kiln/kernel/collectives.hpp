// Reductions and scans over the threads of a warp or a group, in order of their linear index.
//
// The operator must be associative, and need not be commutative. All threads of the warp or group
// must reach the same call, so none may have returned.
#pragma once

#include <functional>
#include <type_traits>

#include "kiln/detail/folds.hpp"

namespace kiln::warp {

/// The fold of the values of this lane and those before it.
template <class T, class Op = std::plus<>>
[[nodiscard, gnu::always_inline]] inline T inclusive_scan(const T& value, Op op = {}) {
  return detail::fold_through_lane(value, op, size());
}

/// The fold of `initial` and the values of the lanes before this one.
template <class T, class Op = std::plus<>>
[[nodiscard, gnu::always_inline]] inline T exclusive_scan(
    const T& value, const std::type_identity_t<T>& initial = {}, Op op = {}) {
  const T before = shuffle_up(warp::inclusive_scan(value, op), 1);
  return lane() == 0 ? initial : static_cast<T>(op(initial, before));
}

/// Gives every lane the fold of all their values.
template <class T, class Op = std::plus<>>
[[nodiscard, gnu::always_inline]] inline T reduce(const T& value, Op op = {}) {
  return shuffle(warp::inclusive_scan(value, op), detail::lanes_in_warp() - 1);
}

}  // namespace kiln::warp

// Each of these is a barrier, and takes shared memory for 32 values.
namespace kiln::group {

/// The fold of the values of this thread and those before it.
template <class T, class Op = std::plus<>>
[[nodiscard, gnu::always_inline]] inline T inclusive_scan(const T& value, Op op = {}) {
  const T in_warp = warp::inclusive_scan(value, op);
  const T before = detail::fold_warps(in_warp, op, detail::warp_count()).before;
  return detail::warp_index() == 0 ? in_warp : static_cast<T>(op(before, in_warp));
}

/// The fold of `initial` and the values of the threads before this one.
template <class T, class Op = std::plus<>>
[[nodiscard, gnu::always_inline]] inline T exclusive_scan(
    const T& value, const std::type_identity_t<T>& initial = {}, Op op = {}) {
  const T through_lane = warp::inclusive_scan(value, op);
  const T before_lane = warp::shuffle_up(through_lane, 1);
  const T before_warp = detail::fold_warps(through_lane, op, detail::warp_count()).before;
  const T outer = detail::warp_index() == 0 ? initial : static_cast<T>(op(initial, before_warp));
  return warp::lane() == 0 ? outer : static_cast<T>(op(outer, before_lane));
}

/// Gives every thread the fold of all their values.
template <class T, class Op = std::plus<>>
[[nodiscard, gnu::always_inline]] inline T reduce(const T& value, Op op = {}) {
  return detail::fold_warps(warp::inclusive_scan(value, op), op, detail::warp_count()).all;
}

}  // namespace kiln::group
