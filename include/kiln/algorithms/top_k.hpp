// The first elements that a stable sort by `before` would give, in that order, where k is the size
// of the output. `before` is an Order or a comparison: see order.hpp. By default they are the
// greatest. The input stays as it is.
#pragma once

#include <functional>

#include "kiln/algorithms/detail/top_candidates.hpp"
#include "kiln/algorithms/order.hpp"  // IWYU pragma: export

namespace kiln {

template <class Before = Order>
void top_k(Workspace on, const detail::OnDevice auto& keys, detail::OnDevice auto&& out,
           Before before = Order::descending) {
  const auto from = detail::view_of(keys);
  const auto to = detail::view_of(out);
  detail::Job::run(on, "top_k", [&](detail::Job& job) { detail::find_top(job, from, to, before); });
}

/// Also sets each of `places`, which are integers, to where that element is among the keys.
template <detail::OnDevice Places, class Before = Order>
void top_k_with_places(Workspace on, const detail::OnDevice auto& keys, detail::OnDevice auto&& out,
                       Places&& places, Before before = Order::descending) {
  const auto from = detail::view_of(keys);
  const auto to = detail::keys_and_values(out, places);
  detail::Job::run(on, "top_k_with_places", [&](detail::Job& job) {
    to.expect_alike(job, "places");
    to.expect_apart(job, "places");
    job.expect_counts<detail::ElementOf<Places>>(from.size());
    const auto found = detail::find_top(job, from, to.keys, before);
    detail::transform_sequences(job, detail::for_writing(to.values), std::identity{}, found);
  });
}

/// Also gives the value that goes with each of those keys.
template <class Before = Order>
void top_k_by_key(Workspace on, const detail::OnDevice auto& keys,
                  const detail::OnDevice auto& values, detail::OnDevice auto&& out_keys,
                  detail::OnDevice auto&& out_values, Before before = Order::descending) {
  const auto from = detail::keys_and_values(keys, values);
  const auto to = detail::keys_and_values(out_keys, out_values);
  detail::Job::run(on, "top_k_by_key", [&](detail::Job& job) {
    from.expect_alike(job);
    to.expect_alike(job);
    to.expect_apart(job);
    const auto carried = detail::for_reading(job, from.values, to.overlaps(from.values));
    const auto found = detail::find_top(job, from.keys, to.keys, before);
    detail::transform_sequences(job, detail::for_writing(to.values), std::identity{},
                                detail::Picked{carried, found});
  });
}

}  // namespace kiln
