// Folding elements into one. The operator must be associative, and need not be commutative.
#pragma once

#include <functional>
#include <type_traits>

#include "kiln/algorithms/detail/forms.hpp"

namespace kiln {
namespace detail {

template <class In, class Op, class Function, class Made = ResultOf<Function, ElementOf<In>>>
using TransformedSum = ResultOf<Op, Made, Made>;

template <class T, class In, class Op, class Function>
void reduce_view(const Workspace& on, const char* name, const In& in, View<T> result,
                 const T& initial, const Op& op, const Function& function) {
  check_callable<Function, ElementOf<In>>();
  check_callable<Op, T, T>();
  Job::run(on, name, [&](Job& job) {
    job.expect_usable(in, result);
    job.expect(result.size() == 1, "the result takes one element, and its view has {0}",
               result.size());
    if (in.empty()) return fill_sequence(job, result, initial);
    forms::reduce(job, transformed<T>(for_reading(job, in), function), result, Initial<T>(initial),
                  Combine<T, Op>{op});
  });
}

template <class T>
Buffer<T> reduced(const Workspace& on, const char* name, const auto& in, const T& initial,
                  const auto& op, const auto& function) {
  return computed<T>(
      on, [&](View<T> result) { reduce_view(on, name, in, result, initial, op, function); });
}

}  // namespace detail

/// Waits, and returns the fold of `initial` and the elements, in that order and in their type.
template <detail::OnDevice In, class Op = std::plus<>, class T = detail::ElementOf<In>>
[[nodiscard]] T reduce(Workspace on, const In& in, const std::type_identity_t<T>& initial = {},
                       Op op = {}) {
  return detail::reduced(on, "reduce", detail::view_of(in), initial, op, std::identity{})
      .download()
      .front();
}

template <detail::OnDevice In, class Op = std::plus<>, class T = detail::ElementOf<In>>
[[nodiscard]] Task<T> reduce_async(Workspace on, const In& in,
                                   const std::type_identity_t<T>& initial = {}, Op op = {}) {
  return detail::only_element(
      {}, detail::reduced(on, "reduce", detail::view_of(in), initial, op, std::identity{})
              .download_async());
}

/// Leaves the fold on the device, in the one element of `result`, whose type it is made in.
template <detail::OnDevice Result, class Op = std::plus<>, class T = detail::ElementOf<Result>>
void reduce_into(Workspace on, const detail::OnDevice auto& in, Result&& result,
                 const std::type_identity_t<T>& initial = {}, Op op = {}) {
  detail::reduce_view<T>(on, "reduce", detail::view_of(in), result, initial, op, std::identity{});
}

/// The same three for `function(element)`. The first two work in the type that `op` gives for two
/// of those.
template <detail::OnDevice In, class Op, class Function,
          class T = detail::TransformedSum<In, Op, Function>>
[[nodiscard]] T transform_reduce(Workspace on, const In& in, const std::type_identity_t<T>& initial,
                                 Op op, Function function) {
  return detail::reduced(on, "transform_reduce", detail::view_of(in), initial, op, function)
      .download()
      .front();
}

template <detail::OnDevice In, class Op, class Function,
          class T = detail::TransformedSum<In, Op, Function>>
[[nodiscard]] Task<T> transform_reduce_async(Workspace on, const In& in,
                                             const std::type_identity_t<T>& initial, Op op,
                                             Function function) {
  return detail::only_element(
      {}, detail::reduced(on, "transform_reduce", detail::view_of(in), initial, op, function)
              .download_async());
}

template <detail::OnDevice Result, class T = detail::ElementOf<Result>>
void transform_reduce_into(Workspace on, const detail::OnDevice auto& in, Result&& result,
                           const std::type_identity_t<T>& initial, auto op, auto function) {
  detail::reduce_view<T>(on, "transform_reduce", detail::view_of(in), result, initial, op,
                         function);
}

}  // namespace kiln
