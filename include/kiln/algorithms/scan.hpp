// Running folds, in the type of the output's elements, or in float for Half and BFloat16. The
// operator must be associative, and need not be commutative.
#pragma once

#include <functional>

#include "kiln/algorithms/detail/fold_types.hpp"
#include "kiln/algorithms/detail/forms.hpp"

namespace kiln {
namespace detail {

template <class T, class Op>
void scan_view(const Workspace& on, const char* name, const auto& in, const auto& out,
               const Initial<T>& initial, const Op& op) {
  check_callable<Op, T, T>();
  Job::run(on, name, [&](Job& job) {
    job.expect_usable(in, out);
    job.expect_alike("input", in, "output", out);
    if (in.empty()) return;
    forms::scan(job, transformed<T>(read_for_scan(job, in, out), std::identity{}), stored_in(out),
                initial, Combine<T, Op>{op});
  });
}

}  // namespace detail

/// Sets `out[i]` to the fold of `in[0]` to `in[i]`.
template <detail::OnDevice Out, class Op = std::plus<>>
void inclusive_scan(Workspace on, const detail::OnDevice auto& in, Out&& out, Op op = {}) {
  detail::scan_view(on, "inclusive_scan", detail::view_of(in), detail::view_of(out),
                    detail::Initial<detail::Accumulator<detail::ElementOf<Out>>>(), op);
}

/// Sets `out[i]` to the fold of `initial` and the elements before `in[i]`.
template <detail::OnDevice Out, class Op = std::plus<>>
void exclusive_scan(Workspace on, const detail::OnDevice auto& in, Out&& out,
                    const detail::ElementOf<Out>& initial = {}, Op op = {}) {
  detail::scan_view(on, "exclusive_scan", detail::view_of(in), detail::view_of(out),
                    detail::Initial<detail::Accumulator<detail::ElementOf<Out>>>(initial), op);
}

}  // namespace kiln
