// Moving elements once, after their indices have been put in order.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "kiln/algorithms/detail/pairs.hpp"

namespace kiln::detail {

/// An element's index. Unsigned, since the end of a pair of runs may lie past 2^31.
using Place = std::uint32_t;

/// A thread takes one unit of an element, so that however wide it is, each has a single store.
template <class Unit>
void permute_unit(LongIndex1D thread, View<const Unit> from, View<const Place> indices,
                  Specialized<Place> units, View<Unit> to) {
  const std::uint64_t own = as_unsigned(thread);
  to[thread] = from[std::uint64_t{indices[own / units]} * units + own % units];
}

/// Replaces element i by element `indices[i]`.
template <class T>
void permute(Job& job, View<T> elements, View<const Place> indices) {
  constexpr std::size_t unit_bytes = std::min<std::size_t>(alignof(T), 4);
  using Unit = UnsignedOfSize<unit_bytes>;
  const View<Unit> from = elements.template cast<Unit>();
  const View<Unit> to = job.scratch<Unit>(from.size());
  job.launch<permute_unit<Unit>>(to.size(), View<const Unit>(from), indices,
                                 Place{sizeof(T) / unit_bytes}, to);
  job.copy(to, from);
}

template <class Key, class Value>
void permute(Job& job, const Pairs<Key, Value>& pairs, View<const Place> indices) {
  permute(job, pairs.keys, indices);
  if constexpr (is_payload<Value>) permute(job, pairs.values, indices);
}

template <class Number>
void number_element(LongIndex1D index, View<Number> numbers) {
  numbers[index] = static_cast<Number>(index);
}

/// The numbers from zero.
template <class Number = Place>
View<Number> scratch_places(Job& job, std::int64_t count) {
  job.expect(count <= UINT32_MAX, "it would sort the indices of {0} elements, and the most is {1}",
             count, UINT32_MAX);
  const View<Number> places = job.scratch<Number>(count);
  job.launch<number_element<Number>>(count, places);
  return places;
}

}  // namespace kiln::detail
