// Stable sorts, in place. `before` is an Order or a comparison: see order.hpp. Every key keeps its
// bits. Values may be of any type, and each moves along with its key.
#pragma once

#include "kiln/algorithms/detail/sort_views.hpp"
#include "kiln/algorithms/order.hpp"  // IWYU pragma: export

namespace kiln {

template <class Before = Order>
void sort(Workspace on, detail::OnDevice auto&& keys, Before before = Order::ascending) {
  detail::sort_all(on, "sort", detail::keys_and_values(keys), before);
}

template <class Before = Order>
void sort_by_key(Workspace on, detail::OnDevice auto&& keys, detail::OnDevice auto&& values,
                 Before before = Order::ascending) {
  detail::sort_all(on, "sort_by_key", detail::keys_and_values(keys, values), before);
}

/// Sorts each row of a matrix. For its columns, pass `transposed()`.
template <class Before = Order>
void sort_rows(Workspace on, detail::OnDevice auto&& keys, Before before = Order::ascending) {
  detail::sort_each_row(on, "sort_rows", detail::keys_and_values(keys), before);
}

template <class Before = Order>
void sort_rows_by_key(Workspace on, detail::OnDevice auto&& keys, detail::OnDevice auto&& values,
                      Before before = Order::ascending) {
  detail::sort_each_row(on, "sort_rows_by_key", detail::keys_and_values(keys, values), before);
}

/// Sorts each segment, where segment s is from `offsets[s]` up to `offsets[s + 1]`. Elements in no
/// segment stay as they are. An offset that is less than the one before, or outside the keys, is a
/// KernelFault.
template <class Before = Order>
void sort_segments(Workspace on, detail::OnDevice auto&& keys, const detail::OnDevice auto& offsets,
                   Before before = Order::ascending) {
  detail::sort_each_segment(on, "sort_segments", detail::keys_and_values(keys),
                            detail::view_of(offsets), before);
}

template <class Before = Order>
void sort_segments_by_key(Workspace on, detail::OnDevice auto&& keys,
                          detail::OnDevice auto&& values, const detail::OnDevice auto& offsets,
                          Before before = Order::ascending) {
  detail::sort_each_segment(on, "sort_segments_by_key", detail::keys_and_values(keys, values),
                            detail::view_of(offsets), before);
}

}  // namespace kiln
