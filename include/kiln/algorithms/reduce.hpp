// Folding elements into one. The operator must be associative, and need not be commutative.
#pragma once

#include <functional>
#include <type_traits>

#include "kiln/algorithms/detail/fold_types.hpp"
#include "kiln/algorithms/detail/forms.hpp"

namespace kiln {
namespace detail {

template <class In, class Op, class Function,
          class Made = Accumulator<ResultOf<Function, ElementOf<In>>>>
using TransformedSum = ResultOf<Op, Made, Made>;

template <class Out, class In, class Op, class Function, class T = Accumulator<Out>>
void reduce_view(const Workspace& on, const char* name, const In& in, View<Out> result,
                 const Out& initial, const Op& op, const Function& function) {
  check_callable<Function, ElementOf<In>>();
  check_callable<Op, T, T>();
  Job::run(on, name, [&](Job& job) {
    job.expect_usable(in, result);
    job.expect(result.size() == 1, "the result takes one element, and its view has {0}",
               result.size());
    if (in.empty()) return fill_sequence(job, result, initial);
    const auto fold_into = [&](View<T> fold) {
      forms::reduce(job, transformed<T>(for_reading(job, in), function), fold, Initial<T>(initial),
                    Combine<T, Op>{op});
    };
    if constexpr (std::same_as<T, Out>) {
      fold_into(result);
    } else {
      const View<T> wide = job.scratch<T>(1);
      fold_into(wide);
      transform_sequences(job, result, std::identity{}, wide);
    }
  });
}

}  // namespace detail

/// Stores the fold of `initial` and the elements, in that order, in the one element of `result`. It
/// is made in that element's type, or in float for Half and BFloat16.
template <detail::OnDevice Result, class Op = std::plus<>, class T = detail::ElementOf<Result>>
void reduce_into(Workspace on, const detail::OnDevice auto& in, Result&& result,
                 const std::type_identity_t<T>& initial = {}, Op op = {}) {
  detail::reduce_view<T>(on, "reduce", detail::view_of(in), result, initial, op, std::identity{});
}

/// Waits, and returns the fold. It is made in the common type of the elements and `initial`, where
/// Half and BFloat16 count as float.
template <detail::OnDevice In, class Op = std::plus<>, class Initial = detail::ElementOf<In>,
          class T = detail::FoldOf<detail::ElementOf<In>, Initial, Op>>
[[nodiscard]] T reduce(Workspace on, const In& in, const Initial& initial = {}, Op op = {}) {
  const auto into = [&](View<T> result) {
    kiln::reduce_into(on, in, result, static_cast<T>(initial), op);
  };
  return detail::computed<T>(on, "reduce()", "reduce_async()", into);
}

template <detail::OnDevice In, class Op = std::plus<>, class Initial = detail::ElementOf<In>,
          class T = detail::FoldOf<detail::ElementOf<In>, Initial, Op>>
[[nodiscard]] Task<T> reduce_async(Workspace on, const In& in, const Initial& initial = {},
                                   Op op = {}) {
  const auto into = [&](View<T> result) {
    kiln::reduce_into(on, in, result, static_cast<T>(initial), op);
  };
  return detail::computed_async<T>(on, into);
}

/// As reduce_into, for `function(element)`.
template <detail::OnDevice Result, class T = detail::ElementOf<Result>>
void transform_reduce_into(Workspace on, const detail::OnDevice auto& in, Result&& result,
                           const std::type_identity_t<T>& initial, auto op, auto function) {
  detail::reduce_view<T>(on, "transform_reduce", detail::view_of(in), result, initial, op,
                         function);
}

/// Waits, and returns the fold. It is made in the common type of `initial` and what `op` gives for
/// two of those.
template <detail::OnDevice In, class Op, class Function,
          class Initial = detail::TransformedSum<In, Op, Function>,
          class T = detail::FoldOf<detail::TransformedSum<In, Op, Function>, Initial, Op>>
[[nodiscard]] T transform_reduce(Workspace on, const In& in, const Initial& initial, Op op,
                                 Function function) {
  return detail::computed<T>(
      on, "transform_reduce()", "transform_reduce_async()", [&](View<T> result) {
        kiln::transform_reduce_into(on, in, result, static_cast<T>(initial), op, function);
      });
}

template <detail::OnDevice In, class Op, class Function,
          class Initial = detail::TransformedSum<In, Op, Function>,
          class T = detail::FoldOf<detail::TransformedSum<In, Op, Function>, Initial, Op>>
[[nodiscard]] Task<T> transform_reduce_async(Workspace on, const In& in, const Initial& initial,
                                             Op op, Function function) {
  return detail::computed_async<T>(on, [&](View<T> result) {
    kiln::transform_reduce_into(on, in, result, static_cast<T>(initial), op, function);
  });
}

}  // namespace kiln
