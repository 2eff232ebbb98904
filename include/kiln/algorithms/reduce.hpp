// Folding elements into one. The operator must be associative, and need not be commutative.
#pragma once

#include <functional>
#include <type_traits>

#include "kiln/algorithms/detail/fold_types.hpp"
#include "kiln/algorithms/detail/forms.hpp"

namespace kiln {
namespace detail {

template <class Op, class Function, class... In>
using TransformedSum = SumOf<Op, ResultOf<Function, ElementOf<In>...>>;

/// Folds the source that `make_source(job)` gives, whose elements are of the result's Accumulator.
template <class Out, class Op, class T = Accumulator<Out>>
void reduce_source(const Workspace& on, const char* name, View<Out> result, const Out& initial,
                   const Op& op, auto make_source) {
  check_callable<Op, T, T>();
  Job::run(on, name, [&](Job& job) {
    job.expect_result(result);
    const auto source = make_source(job);
    if (source.size() == 0) return fill_sequence(job, result, initial);
    const auto fold_into = [&](View<T> fold) {
      if constexpr (requires { source.may_write; }) {
        if (job.tuning()
                .runs.scans_gather) {  // There a thread stores quickly only at its own index.
          return forms::reduce(job, stored<T>(job, source), fold, Initial<T>(initial),
                               Combine<T, Op>{op});
        }
      }
      forms::reduce(job, source, fold, Initial<T>(initial), Combine<T, Op>{op});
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

template <class Out, class In, class Function>
void reduce_view(const Workspace& on, const char* name, const In& in, View<Out> result,
                 const Out& initial, const auto& op, const Function& function) {
  check_callable<Function, ElementOf<In>>();
  reduce_source(on, name, result, initial, op, [&](Job& job) {
    job.expect_usable(in);
    return transformed<Accumulator<Out>>(for_reading(job, in), function);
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
          class Initial = detail::TransformedSum<Op, Function, In>,
          class T = detail::FoldOf<detail::TransformedSum<Op, Function, In>, Initial, Op>>
[[nodiscard]] T transform_reduce(Workspace on, const In& in, const Initial& initial, Op op,
                                 Function function) {
  return detail::computed<T>(
      on, "transform_reduce()", "transform_reduce_async()", [&](View<T> result) {
        kiln::transform_reduce_into(on, in, result, static_cast<T>(initial), op, function);
      });
}

template <detail::OnDevice In, class Op, class Function,
          class Initial = detail::TransformedSum<Op, Function, In>,
          class T = detail::FoldOf<detail::TransformedSum<Op, Function, In>, Initial, Op>>
[[nodiscard]] Task<T> transform_reduce_async(Workspace on, const In& in, const Initial& initial,
                                             Op op, Function function) {
  return detail::computed_async<T>(on, [&](View<T> result) {
    kiln::transform_reduce_into(on, in, result, static_cast<T>(initial), op, function);
  });
}

/// The same three for `function(left[i], right[i])`. With std::multiplies that is a dot product.
template <detail::OnDevice Left, detail::OnDevice Right, detail::OnDevice Result, class Function,
          class T = detail::ElementOf<Result>>
void transform_reduce_into(Workspace on, const Left& left, const Right& right, Result&& result,
                           const std::type_identity_t<T>& initial, auto op, Function function) {
  detail::check_callable<Function, detail::ElementOf<Left>, detail::ElementOf<Right>>();
  const auto a = detail::view_of(left);
  const auto b = detail::view_of(right);
  detail::reduce_source<T>(on, "transform_reduce", result, initial, op, [&](detail::Job& job) {
    job.expect_usable(a, b);
    job.expect_alike("first input", a, "second input", b);
    return detail::paired<detail::Accumulator<T>>(detail::for_reading(job, a),
                                                  detail::for_reading(job, b), function);
  });
}

template <detail::OnDevice Left, detail::OnDevice Right, class Op, class Function,
          class Initial = detail::TransformedSum<Op, Function, Left, Right>,
          class T = detail::FoldOf<detail::TransformedSum<Op, Function, Left, Right>, Initial, Op>>
[[nodiscard]] T transform_reduce(Workspace on, const Left& left, const Right& right,
                                 const Initial& initial, Op op, Function function) {
  return detail::computed<T>(
      on, "transform_reduce()", "transform_reduce_async()", [&](View<T> result) {
        kiln::transform_reduce_into(on, left, right, result, static_cast<T>(initial), op, function);
      });
}

template <detail::OnDevice Left, detail::OnDevice Right, class Op, class Function,
          class Initial = detail::TransformedSum<Op, Function, Left, Right>,
          class T = detail::FoldOf<detail::TransformedSum<Op, Function, Left, Right>, Initial, Op>>
[[nodiscard]] Task<T> transform_reduce_async(Workspace on, const Left& left, const Right& right,
                                             const Initial& initial, Op op, Function function) {
  return detail::computed_async<T>(on, [&](View<T> result) {
    kiln::transform_reduce_into(on, left, right, result, static_cast<T>(initial), op, function);
  });
}

}  // namespace kiln
