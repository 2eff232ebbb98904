// Reductions and scans over the threads of a warp or a group, in order of their linear index.
//
// The operator must be associative, and need not be commutative. All threads of the warp or group
// must reach the same call. One that has returned or faulted takes no part.
#pragma once

#include <functional>
#include <type_traits>

#include "kiln/detail/folds.hpp"

namespace kiln::warp {

/// The fold of the values of this lane and those before it.
template <class T, class Op = std::plus<>>
[[nodiscard, gnu::always_inline]] inline T inclusive_scan(const T& value, Op op = {}) {
  return detail::Lanes::remaining().fold_through(value, op);
}

/// The fold of `initial` and the values of the lanes before this one.
template <class T, class Op = std::plus<>>
[[nodiscard, gnu::always_inline]] inline T exclusive_scan(
    const T& value, const std::type_identity_t<T>& initial = {}, Op op = {}) {
  const auto lanes = detail::Lanes::remaining();
  const T before = lanes.of_previous(lanes.fold_through(value, op));
  return lanes.is_first() ? initial : static_cast<T>(op(initial, before));
}

/// Gives every lane the fold of all their values.
template <class T, class Op = std::plus<>>
[[nodiscard, gnu::always_inline]] inline T reduce(const T& value, Op op = {}) {
  const auto lanes = detail::Lanes::remaining();
  return lanes.of_last(lanes.fold_through(value, op));
}

}  // namespace kiln::warp

// Each of these is a barrier, and takes shared memory for 32 values and 32 words.
namespace kiln::group {

/// The fold of the values of this thread and those before it.
template <class T, class Op = std::plus<>>
[[nodiscard, gnu::always_inline]] inline T inclusive_scan(const T& value, Op op = {}) {
  const auto lanes = detail::Lanes::remaining();
  const T in_warp = lanes.fold_through(value, op);
  const auto warps = detail::fold_warps(in_warp, op, detail::warp_count(), lanes);
  return warps.has_before ? static_cast<T>(op(warps.before, in_warp)) : in_warp;
}

/// The fold of `initial` and the values of the threads before this one.
template <class T, class Op = std::plus<>>
[[nodiscard, gnu::always_inline]] inline T exclusive_scan(
    const T& value, const std::type_identity_t<T>& initial = {}, Op op = {}) {
  return detail::exclusive_scan_of_group(value, initial, op, detail::Lanes::remaining());
}

/// Gives every thread the fold of all their values.
template <class T, class Op = std::plus<>>
[[nodiscard, gnu::always_inline]] inline T reduce(const T& value, Op op = {}) {
  const auto lanes = detail::Lanes::remaining();
  return detail::fold_warps(lanes.fold_through(value, op), op, detail::warp_count(), lanes).all;
}

}  // namespace kiln::group
