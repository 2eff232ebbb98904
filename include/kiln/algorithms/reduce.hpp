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

}  // namespace detail

/// Stores the fold of `initial` and the elements, in that order, in the one element of `result`. It
/// is made in that element's type.
template <detail::OnDevice Result, class Op = std::plus<>, class T = detail::ElementOf<Result>>
void reduce_into(Workspace on, const detail::OnDevice auto& in, Result&& result,
                 const std::type_identity_t<T>& initial = {}, Op op = {}) {
  detail::reduce_view<T>(on, "reduce", detail::view_of(in), result, initial, op, std::identity{});
}

/// Waits, and returns the fold, which is made in the type of the elements.
template <detail::OnDevice In, class Op = std::plus<>, class T = detail::ElementOf<In>>
[[nodiscard]] T reduce(Workspace on, const In& in, const std::type_identity_t<T>& initial = {},
                       Op op = {}) {
  const auto into = [&](View<T> result) { kiln::reduce_into(on, in, result, initial, op); };
  return detail::computed<T>(on, "reduce()", "reduce_async()", into);
}

template <detail::OnDevice In, class Op = std::plus<>, class T = detail::ElementOf<In>>
[[nodiscard]] Task<T> reduce_async(Workspace on, const In& in,
                                   const std::type_identity_t<T>& initial = {}, Op op = {}) {
  const auto into = [&](View<T> result) { kiln::reduce_into(on, in, result, initial, op); };
  return detail::computed_async<T>(on, into);
}

/// As reduce_into, for `function(element)`.
template <detail::OnDevice Result, class T = detail::ElementOf<Result>>
void transform_reduce_into(Workspace on, const detail::OnDevice auto& in, Result&& result,
                           const std::type_identity_t<T>& initial, auto op, auto function) {
  detail::reduce_view<T>(on, "transform_reduce", detail::view_of(in), result, initial, op,
                         function);
}

/// Waits, and returns the fold, which is made in the type that `op` gives for two of those.
template <detail::OnDevice In, class Op, class Function,
          class T = detail::TransformedSum<In, Op, Function>>
[[nodiscard]] T transform_reduce(Workspace on, const In& in, const std::type_identity_t<T>& initial,
                                 Op op, Function function) {
  return detail::computed<T>(
      on, "transform_reduce()", "transform_reduce_async()",
      [&](View<T> result) { kiln::transform_reduce_into(on, in, result, initial, op, function); });
}

template <detail::OnDevice In, class Op, class Function,
          class T = detail::TransformedSum<In, Op, Function>>
[[nodiscard]] Task<T> transform_reduce_async(Workspace on, const In& in,
                                             const std::type_identity_t<T>& initial, Op op,
                                             Function function) {
  return detail::computed_async<T>(on, [&](View<T> result) {
    kiln::transform_reduce_into(on, in, result, initial, op, function);
  });
}

}  // namespace kiln
