// Copying some of the elements, in their order, to the start of an output that has room for all of
// them. The rest of the output stays as it was.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>

#include "kiln/algorithms/detail/forms.hpp"

namespace kiln {
namespace detail {

// A choice is a source of ones for the elements that it keeps, and zeros for the others.

template <class Sequence, class Predicate>
struct Satisfying {
  Sequence elements;
  Predicate predicate;

  std::int64_t size() const { return elements.size(); }
  std::int64_t operator[](std::int64_t index) const { return predicate(elements[index]) ? 1 : 0; }
};

template <class Sequence, class Equal>
struct FirstOfEachRun {
  Sequence elements;
  Equal equal;

  std::int64_t size() const { return elements.size(); }
  std::int64_t operator[](std::int64_t index) const {
    const std::int64_t before = index > 0 ? index - 1 : 0;  // No branch, so loads can overlap.
    return !equal(elements[before], elements[index]) || index == 0 ? 1 : 0;
  }
};

/// The sink of a scan of a choice, which tells each element how many are kept before it.
template <class Choice, class Out, class Count>
struct Compacted {
  Choice choice;
  Out out;
  View<Count> count;

  void operator()(std::int64_t index, std::int64_t before) const {
    const std::int64_t kept = choice[index];
    if (kept != 0) out[before] = static_cast<ElementOf<Out>>(choice.elements[index]);
    if (index == choice.size() - 1) count[0] = static_cast<Count>(before + kept);
  }
};

template <template <class, class> class Choice, class Count, class Test>
void select_view(const Workspace& on, const char* name, const auto& in, const auto& out,
                 View<Count> count, const Test& test) {
  static_assert(std::integral<Count>, "a count must be an integer");
  Job::run(on, name, [&](Job& job) {
    job.expect_usable(in, out, count);
    job.expect(out.size() >= in.size(),
               "the output has {0} elements, and needs room for all {1} of the input", out.size(),
               in.size());
    job.expect(count.size() == 1, "the count takes one element, and its view has {0}",
               count.size());
    job.expect(as_unsigned(in.size()) <= std::numeric_limits<Count>::max(),
               "an integer of {0} bytes cannot count {1} elements", sizeof(Count), in.size());
    job.expect(!overlap(region_of(count), region_of(out)), "the count lies in the output");
    if (in.empty()) return fill_sequence(job, count, 0);
    const bool is_overwritten =
        overlap(region_of(in), region_of(out)) || overlap(region_of(in), region_of(count));
    auto elements = for_reading(job, in, is_overwritten);
    Choice<decltype(elements), Test> choice{elements, test};
    forms::scan(job, choice,
                Compacted<decltype(choice), decltype(for_writing(out)), Count>{
                    choice, for_writing(out), count},
                Initial<std::int64_t>(0), Combine<std::int64_t, std::plus<>>{});
  });
}

}  // namespace detail

/// Keeps the elements that `predicate` holds for, and stores how many in the one integer of
/// `count`.
template <detail::OnDevice In, class Predicate>
void copy_if_into(Workspace on, const In& in, detail::OnDevice auto&& out,
                  detail::OnDevice auto&& count, Predicate predicate) {
  detail::check_callable<Predicate, detail::ElementOf<In>>();
  detail::select_view<detail::Satisfying>(on, "copy_if", detail::view_of(in), detail::view_of(out),
                                          detail::view_of(count), predicate);
}

/// The same, but it waits and returns the count.
std::int64_t copy_if(Workspace on, const detail::OnDevice auto& in, detail::OnDevice auto&& out,
                     auto predicate) {
  const auto into = [&](auto count) { kiln::copy_if_into(on, in, out, count, predicate); };
  return detail::computed<std::int64_t>(on, "copy_if()", "copy_if_async()", into);
}

[[nodiscard]] Task<std::int64_t> copy_if_async(Workspace on, const detail::OnDevice auto& in,
                                               detail::OnDevice auto&& out, auto predicate) {
  const auto into = [&](auto count) { kiln::copy_if_into(on, in, out, count, predicate); };
  return detail::computed_async<std::int64_t>(on, into);
}

/// Keeps each element that is not `equal` to the one before it, and stores how many in the one
/// integer of `count`.
template <detail::OnDevice In, class Equal = std::equal_to<>>
void unique_into(Workspace on, const In& in, detail::OnDevice auto&& out,
                 detail::OnDevice auto&& count, Equal equal = {}) {
  detail::check_callable<Equal, detail::ElementOf<In>, detail::ElementOf<In>>();
  detail::select_view<detail::FirstOfEachRun>(on, "unique", detail::view_of(in),
                                              detail::view_of(out), detail::view_of(count), equal);
}

/// The same, but it waits and returns the count.
template <class Equal = std::equal_to<>>
std::int64_t unique(Workspace on, const detail::OnDevice auto& in, detail::OnDevice auto&& out,
                    Equal equal = {}) {
  const auto into = [&](auto count) { kiln::unique_into(on, in, out, count, equal); };
  return detail::computed<std::int64_t>(on, "unique()", "unique_async()", into);
}

template <class Equal = std::equal_to<>>
[[nodiscard]] Task<std::int64_t> unique_async(Workspace on, const detail::OnDevice auto& in,
                                              detail::OnDevice auto&& out, Equal equal = {}) {
  const auto into = [&](auto count) { kiln::unique_into(on, in, out, count, equal); };
  return detail::computed_async<std::int64_t>(on, into);
}

}  // namespace kiln
