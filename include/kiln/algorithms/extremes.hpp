// The place of the least or the greatest element. Of equal ones it is the first, and of none it is
// 0. With no comparison, a NaN is chosen only if there is nothing else.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <functional>

#include "kiln/algorithms/detail/fold_types.hpp"
#include "kiln/algorithms/detail/forms.hpp"

namespace kiln {
namespace detail {

/// Stands for `<` where the caller gives no comparison.
struct Natural {};

template <class T>
struct Placed {
  T value;
  std::int64_t place;
};

/// The elements with their places: all, or those of the block that an earlier search has `found`.
template <class Sequence, class T = ElementOf<Sequence>>
struct WithPlaces {
  Sequence elements;
  std::int64_t count;
  Specialized<bool> is_block = false;
  View<const Placed<T>> found{};

  std::int64_t size() const { return count; }
  Placed<T> operator[](std::int64_t index) const {
    if (is_block) index = std::min(found[0].place * count + index, elements.size() - 1);
    return {elements[index], index};
  }
};

template <class T, class Before>
struct Better {
  static constexpr bool commutes = true;

  Before before;
  Specialized<bool> is_greatest;

  bool beats(const T& a, const T& b) const {
    if constexpr (!std::same_as<Before, Natural>) {
      return is_greatest ? before(b, a) : before(a, b);
    } else if constexpr (std::floating_point<Accumulator<T>>) {
      return a == a && !(is_greatest ? a <= b : b <= a);  // NOLINT(misc-redundant-expression)
    } else {
      return is_greatest ? b < a : a < b;
    }
  }

  T operator()(const T& left, const T& right) const { return beats(right, left) ? right : left; }

  Placed<T> operator()(const Placed<T>& left, const Placed<T>& right) const {
    const bool is_right =
        right.place < left.place ? !beats(left.value, right.value) : beats(right.value, left.value);
    return {is_right ? right.value : left.value, is_right ? right.place : left.place};
  }
};

/// To carry places along would take a GPU twice as long as to read the input. So it finds the best
/// value of each tile, and then searches only the first tile that has the best of those.
template <class Sequence, class T, class Before>
View<Placed<T>> find_best(Job& job, const Sequence& elements, const Better<T, Before>& better) {
  WithPlaces<Sequence> source{elements, elements.size()};
  if constexpr (forms::fits_tiles<T>) {
    const auto shape = tiles::TileShape::of<T>(job.tuning().tiles.reduce);
    if (job.tuning().form == Form::tiles && elements.size() > job.tuning().tiles.most_placed) {
      const View<const T> bests = tiles::totals_of_tiles<T>(job, elements, better, shape);
      source = {elements, shape.size(), true, find_best(job, bests, better)};
    }
  }
  const View<Placed<T>> best = job.scratch<Placed<T>>(1);
  forms::reduce(job, source, best, Initial<Placed<T>>(), better);
  return best;
}

struct PlaceOf {
  std::int64_t operator()(const auto& placed) const { return placed.place; }
};

template <class In, class Place, class Before, class T = ElementOf<In>>
void find_extreme(const Workspace& on, bool is_greatest, const In& in, View<Place> place,
                  const Before& before) {
  if constexpr (!std::same_as<Before, Natural>) check_callable<Before, T, T>();
  Job::run(on, is_greatest ? "max_element" : "min_element", [&](Job& job) {
    job.expect_usable(in);
    job.expect_count(place, "place", in.size());
    if (in.empty()) return fill_sequence(job, place, 0);
    const Better<T, Before> better{before, is_greatest};
    transform_sequences(job, place, PlaceOf{}, find_best(job, for_reading(job, in), better));
  });
}

}  // namespace detail

/// Stores the place of the least element by `before` in the one integer of `place`.
template <class Before = detail::Natural>
void min_element_into(Workspace on, const detail::OnDevice auto& in, detail::OnDevice auto&& place,
                      Before before = {}) {
  detail::find_extreme(on, false, detail::view_of(in), detail::view_of(place), before);
}

/// The same, but it waits and returns the place.
template <class Before = detail::Natural>
[[nodiscard]] std::int64_t min_element(Workspace on, const detail::OnDevice auto& in,
                                       Before before = {}) {
  const auto into = [&](auto place) { kiln::min_element_into(on, in, place, before); };
  return detail::computed<std::int64_t>(on, "min_element()", "min_element_async()", into);
}

template <class Before = detail::Natural>
[[nodiscard]] Task<std::int64_t> min_element_async(Workspace on, const detail::OnDevice auto& in,
                                                   Before before = {}) {
  const auto into = [&](auto place) { kiln::min_element_into(on, in, place, before); };
  return detail::computed_async<std::int64_t>(on, into);
}

/// The same three for the greatest element.
template <class Before = detail::Natural>
void max_element_into(Workspace on, const detail::OnDevice auto& in, detail::OnDevice auto&& place,
                      Before before = {}) {
  detail::find_extreme(on, true, detail::view_of(in), detail::view_of(place), before);
}

template <class Before = detail::Natural>
[[nodiscard]] std::int64_t max_element(Workspace on, const detail::OnDevice auto& in,
                                       Before before = {}) {
  const auto into = [&](auto place) { kiln::max_element_into(on, in, place, before); };
  return detail::computed<std::int64_t>(on, "max_element()", "max_element_async()", into);
}

template <class Before = detail::Natural>
[[nodiscard]] Task<std::int64_t> max_element_async(Workspace on, const detail::OnDevice auto& in,
                                                   Before before = {}) {
  const auto into = [&](auto place) { kiln::max_element_into(on, in, place, before); };
  return detail::computed_async<std::int64_t>(on, into);
}

}  // namespace kiln
