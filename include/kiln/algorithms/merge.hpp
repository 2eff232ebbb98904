// Merging two inputs that are sorted by `before`, which is a comparison or an Order: see order.hpp.
// Equal elements keep their order, and those of the left input come first.
#pragma once

#include <concepts>
#include <functional>

#include "kiln/algorithms/detail/ordering.hpp"
#include "kiln/algorithms/detail/ordering_forms.hpp"
#include "kiln/algorithms/order.hpp"  // IWYU pragma: export

namespace kiln {
namespace detail {

template <class Left, class Right, class Out>
void expect_mergeable(const Job& job, const Left& left, const Right& right, const Out& out) {
  static_assert(std::same_as<ElementOf<Left>, ElementOf<Out>> &&
                    std::same_as<ElementOf<Right>, ElementOf<Out>>,
                "a merge's inputs and its output must have the same type of element");
  job.expect_usable(left, right, out);
  job.expect(out.size() == left.size() + right.size(),
             "the output has {0} elements, and the inputs have {1} together", out.size(),
             left.size() + right.size());
}

/// Each of the first three is a KeysAndValues.
void merge_views(const Workspace& on, const char* name, const auto& left, const auto& right,
                 const auto& out, const auto& before) {
  Job::run(on, name, [&](Job& job) {
    expect_mergeable(job, left.keys, right.keys, out.keys);
    left.expect_alike(job);
    right.expect_alike(job);
    out.expect_alike(job);
    expect_mergeable(job, left.values, right.values, out.values);
    out.expect_apart(job);
    if (out.keys.empty()) return;
    const auto ordering = ordering_of<ElementOf<decltype(out.keys)>>(job, before);
    using Key = decltype(ordering)::Key;
    const auto from_left = left.template read_before<Key>(job, out);
    const auto from_right = right.template read_before<Key>(job, out);
    out.template write<Key>(job, Access::overwrite, [&](const auto& to) {
      forms::merge(job, from_left, from_right, to, ordering.before);
    });
  });
}

}  // namespace detail

/// `out` has as many elements as the two inputs together.
template <class Before = std::less<>>
void merge(Workspace on, const detail::OnDevice auto& left, const detail::OnDevice auto& right,
           detail::OnDevice auto&& out, Before before = {}) {
  using detail::keys_and_values;
  detail::merge_views(on, "merge", keys_and_values(left), keys_and_values(right),
                      keys_and_values(out), before);
}

/// The same, and moves each value along with its key.
template <class Before = std::less<>>
void merge_by_key(Workspace on, const detail::OnDevice auto& left_keys,
                  const detail::OnDevice auto& left_values, const detail::OnDevice auto& right_keys,
                  const detail::OnDevice auto& right_values, detail::OnDevice auto&& out_keys,
                  detail::OnDevice auto&& out_values, Before before = {}) {
  using detail::keys_and_values;
  detail::merge_views(on, "merge_by_key", keys_and_values(left_keys, left_values),
                      keys_and_values(right_keys, right_values),
                      keys_and_values(out_keys, out_values), before);
}

}  // namespace kiln
