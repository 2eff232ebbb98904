// Makes one scan of a sequence into a scan of each of its segments.
#pragma once

#include <cstdint>

namespace kiln::detail {

/// The fold of some elements, from the last one among them that starts a segment.
template <class T>
struct Headed {
  T value;
  std::uint32_t has_head;  ///< Unless it is zero.
};

/// An associative operator on those. `Op` never meets two segments.
template <class T, class Op>
struct WithinSegments {
  static constexpr bool commutes = false;

  Op combine;

  Headed<T> operator()(const Headed<T>& left, const Headed<T>& right) const {
    return {right.has_head != 0 ? right.value : combine(left.value, right.value),
            left.has_head | right.has_head};
  }
};

}  // namespace kiln::detail
