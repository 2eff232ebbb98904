// Binary searches for many keys, in elements that are sorted by `before`. That is a comparison or
// an Order: see order.hpp. With a comparison, the keys' type may differ from the elements'.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>

#include "kiln/algorithms/detail/ordering.hpp"
#include "kiln/algorithms/detail/search.hpp"
#include "kiln/algorithms/order.hpp"  // IWYU pragma: export

namespace kiln {
namespace detail {

enum class Bound : std::uint8_t { lower, upper };

/// `Index` holds the number of sorted elements.
template <Bound bound, class Index, class Sorted, class Keys, class Places, class Before>
void find_bound(LongIndex1D index, Sorted sorted, Keys keys, Places places, const Before& before) {
  const ElementOf<Keys> key = keys[index];
  const Index place = first_failing<Index>(0, static_cast<Index>(sorted.size()), [&](Index at) {
    if constexpr (bound == Bound::lower) {
      return before(sorted[at], key);
    } else {
      return !before(key, sorted[at]);
    }
  });
  places[index] = static_cast<ElementOf<Places>>(place);
}

template <Bound bound, class Sorted, class Keys, class Places, class Before>
void launch_bounds(Job& job, const Sorted& sorted, const Keys& keys, const Places& places,
                   const Before& before) {
  using Index = std::conditional_t<sizeof(ElementOf<Places>) <= 4, std::uint32_t, std::int64_t>;
  job.launch<find_bound<bound, Index, Sorted, Keys, Places, Before>>(keys.size(), sorted, keys,
                                                                     places, before);
}

template <Bound bound, class Sorted, class Keys, class Places, class Before>
void find_bounds(const Workspace& on, const char* name, const Sorted& sorted, const Keys& keys,
                 const Places& places, const Before& before) {
  const auto comparison = [&](const Job& job) {
    if constexpr (std::same_as<Before, Order>) {
      static_assert(std::same_as<ElementOf<Sorted>, ElementOf<Keys>>,
                    "with an Order, the keys must have the type of the sorted elements");
      return InOrder<ElementOf<Keys>>{ordering_of<ElementOf<Keys>>(job, before).before};
    } else {
      if constexpr (bound == Bound::lower) {
        check_callable<Before, ElementOf<Sorted>, ElementOf<Keys>>();
      } else {
        check_callable<Before, ElementOf<Keys>, ElementOf<Sorted>>();
      }
      return before;
    }
  };
  Job::run(on, name, [&](Job& job) {
    job.expect_usable(sorted, keys, places);
    job.expect_alike("keys", keys, "places", places);
    job.expect_counts<ElementOf<Places>>(sorted.size());
    launch_bounds<bound>(job, read_before(job, sorted, places),
                         read_in_step_with(job, keys, places), for_writing(places),
                         comparison(job));
  });
}

}  // namespace detail

/// Sets `places[i]` to the number of `sorted` elements that come before `keys[i]`.
template <class Before = std::less<>>
void lower_bound(Workspace on, const detail::OnDevice auto& sorted,
                 const detail::OnDevice auto& keys, detail::OnDevice auto&& places,
                 Before before = {}) {
  detail::find_bounds<detail::Bound::lower>(on, "lower_bound", detail::view_of(sorted),
                                            detail::view_of(keys), detail::view_of(places), before);
}

/// The same, but it also counts those that are equal to the key.
template <class Before = std::less<>>
void upper_bound(Workspace on, const detail::OnDevice auto& sorted,
                 const detail::OnDevice auto& keys, detail::OnDevice auto&& places,
                 Before before = {}) {
  detail::find_bounds<detail::Bound::upper>(on, "upper_bound", detail::view_of(sorted),
                                            detail::view_of(keys), detail::view_of(places), before);
}

}  // namespace kiln
