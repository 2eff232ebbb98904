// Stable radix sorts, in place. Keys are integers or enumerations of up to 64 bits, Half, BFloat16,
// float or double. -0 and +0 are equal. So are all NaNs, which come last in either order. Every key
// keeps its bits.
#pragma once

#include <cstdint>

#include "kiln/algorithms/detail/forms.hpp"

namespace kiln {

enum class Order : std::uint8_t { ascending, descending };

namespace detail {

/// Calls `use` with the view's elements as a View of `Raw`: a copy of them, if they have strides.
template <class Raw, class AnyView>
void with_contiguous(Job& job, const AnyView& view, auto use) {
  static_assert(!std::is_const_v<typename AnyView::element_type>, "what is to be sorted is const");
  if constexpr (is_contiguous<AnyView>) {
    use(view.template cast<Raw>());
  } else {
    const auto copy = job.scratch<ElementOf<AnyView>>(view.size());
    job.copy(view, copy);
    use(copy.template cast<Raw>());
    job.copy(copy, view);
  }
}

template <class Keys, class Value>
void sort_view(Job& job, const Keys& keys, View<Value> values, Order order) {
  using Key = ElementOf<Keys>;
  static_assert(RadixKey<Key>,
                "a sort's keys must be integers, enumerations or floats. For another type, "
                "transform it to such keys and use sort_by_key");
  using Bits = UnsignedOfSize<sizeof(Key)>;
  if (keys.size() < 2) return;
  with_contiguous<Bits>(job, keys, [&](View<Bits> bits) {
    forms::sort(job, bits, values, KeyOrder<Bits>::template of<Key>(order == Order::descending));
  });
}

}  // namespace detail

void sort(Workspace on, detail::OnDevice auto&& keys, Order order = Order::ascending) {
  const auto sorted = detail::view_of(keys);
  detail::Job::run(on, "sort", [&](detail::Job& job) {
    job.expect_usable(sorted);
    detail::sort_view(job, sorted, View<detail::NoPayload>(), order);
  });
}

/// Sorts the keys, and moves each of `values`, which may be of any type, along with its key.
template <detail::OnDevice Values>
void sort_by_key(Workspace on, detail::OnDevice auto&& keys, Values&& values,
                 Order order = Order::ascending) {
  auto sorted = detail::view_of(keys);
  auto carried = detail::view_of(values);
  detail::Job::run(on, "sort_by_key", [&](detail::Job& job) {
    job.expect_usable(sorted, carried);
    job.expect_alike("keys", sorted, "values", carried);
    job.expect(!detail::overlap(detail::region_of(sorted), detail::region_of(carried)),
               "the keys and the values overlap");
    detail::with_contiguous<detail::PayloadOf<detail::ElementOf<Values>>>(
        job, carried, [&](auto payloads) { detail::sort_view(job, sorted, payloads, order); });
  });
}

}  // namespace kiln
