// Copying elements by a test, in their order, to the start of an output that has room for all of
// them. The rest of the output stays as it was.
#pragma once

#include <cstdint>
#include <functional>

#include "kiln/algorithms/detail/forms.hpp"

namespace kiln {
namespace detail {

template <class Predicate>
struct Satisfies {
  Predicate predicate;

  bool operator()(std::int64_t /*index*/, const auto& element) const {
    return static_cast<bool>(predicate(element));
  }
};

template <class Sequence, class Equal>
struct StartsRun {
  Sequence elements;
  Equal equal;

  bool operator()(std::int64_t index, const auto& element) const {
    // It is read before the branch, so that loads can overlap.
    const ElementOf<Sequence> before = elements[index > 0 ? index - 1 : 0];
    return index == 0 || !equal(before, element);
  }
};

// The sinks of forms::rank.

template <class Out>
struct Compacted {
  static constexpr bool reads_total = false;

  StoredIn<Out> out;

  void operator()(std::int64_t /*index*/, const auto& element, bool is_chosen,
                  std::int64_t before) const {
    if (is_chosen) out(before, element);
  }
};

template <class Chosen, class Others>
struct Parted {
  static constexpr bool reads_total = false;

  StoredIn<Chosen> chosen;
  StoredIn<Others> others;

  void operator()(std::int64_t index, const auto& element, bool is_chosen,
                  std::int64_t before) const {
    is_chosen ? chosen(before, element) : others(index - before, element);
  }
};

template <class Out>
struct ChosenFirst {
  static constexpr bool reads_total = true;

  StoredIn<Out> out;
  View<const std::int64_t> total;

  void operator()(std::int64_t index, const auto& element, bool is_chosen,
                  std::int64_t before) const {
    out(is_chosen ? before : total[0] + index - before, element);
  }
};

/// Calls `use` with the total for forms::rank, and sees that `count` gets it.
template <class Count>
void count_into(Job& job, View<Count> count, auto use) {
  if constexpr (sizeof(Count) == sizeof(std::int64_t)) {
    use(count.template cast<std::int64_t>());
  } else {
    const View<std::int64_t> total = job.scratch<std::int64_t>(1);
    use(total);
    transform_sequences(job, count, std::identity{}, total);
  }
}

/// `select(job, elements, total)` ranks the input's elements, and stores them in the outputs.
template <class Count>
void select_view(const Workspace& on, const char* name, auto select, const auto& in,
                 View<Count> count, const auto&... outputs) {
  Job::run(on, name, [&](Job& job) {
    job.expect_usable(in, outputs...);
    (job.expect_room(outputs, in), ...);
    job.expect_count(count, "count", in.size());
    job.expect_apart(count, outputs...);
    if (in.empty()) return fill_sequence(job, count, 0);
    const auto elements = read_before(job, in, count, outputs...);
    count_into(job, count, [&](View<std::int64_t> total) { select(job, elements, total); });
  });
}

}  // namespace detail

/// Keeps the elements that `predicate` holds for, and stores how many in the one integer of
/// `count`.
template <detail::OnDevice In, class Predicate>
void copy_if_into(Workspace on, const In& in, detail::OnDevice auto&& out,
                  detail::OnDevice auto&& count, Predicate predicate) {
  detail::check_callable<Predicate, detail::ElementOf<In>>();
  const auto to = detail::view_of(out);
  const auto select = [&](detail::Job& job, const auto& elements, View<std::int64_t> total) {
    detail::forms::rank(job, elements, detail::Satisfies{predicate},
                        detail::Compacted{detail::stored_in(to)}, total);
  };
  detail::select_view(on, "copy_if", select, detail::view_of(in), detail::view_of(count), to);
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
  const auto to = detail::view_of(out);
  const auto select = [&](detail::Job& job, const auto& elements, View<std::int64_t> total) {
    detail::forms::rank(job, elements, detail::StartsRun{elements, equal},
                        detail::Compacted{detail::stored_in(to)}, total);
  };
  detail::select_view(on, "unique", select, detail::view_of(in), detail::view_of(count), to);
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

/// Stores the elements that `predicate` holds for and then the others, each in their order, and how
/// many the first are in the one integer of `count`.
template <detail::OnDevice In, class Predicate>
void partition_into(Workspace on, const In& in, detail::OnDevice auto&& out,
                    detail::OnDevice auto&& count, Predicate predicate) {
  detail::check_callable<Predicate, detail::ElementOf<In>>();
  const auto to = detail::view_of(out);
  const auto select = [&](detail::Job& job, const auto& elements, View<std::int64_t> total) {
    detail::forms::rank(job, elements, detail::Satisfies{predicate},
                        detail::ChosenFirst{detail::stored_in(to), total}, total);
  };
  detail::select_view(on, "partition", select, detail::view_of(in), detail::view_of(count), to);
}

/// The same, but it waits and returns the count.
std::int64_t partition(Workspace on, const detail::OnDevice auto& in, detail::OnDevice auto&& out,
                       auto predicate) {
  const auto into = [&](auto count) { kiln::partition_into(on, in, out, count, predicate); };
  return detail::computed<std::int64_t>(on, "partition()", "partition_async()", into);
}

[[nodiscard]] Task<std::int64_t> partition_async(Workspace on, const detail::OnDevice auto& in,
                                                 detail::OnDevice auto&& out, auto predicate) {
  const auto into = [&](auto count) { kiln::partition_into(on, in, out, count, predicate); };
  return detail::computed_async<std::int64_t>(on, into);
}

/// The same three with an output for each kind, which on `cuda` saves a pass over the input.
template <detail::OnDevice In, class Predicate>
void partition_copy_into(Workspace on, const In& in, detail::OnDevice auto&& chosen,
                         detail::OnDevice auto&& others, detail::OnDevice auto&& count,
                         Predicate predicate) {
  detail::check_callable<Predicate, detail::ElementOf<In>>();
  const auto first = detail::view_of(chosen);
  const auto second = detail::view_of(others);
  const auto select = [&](detail::Job& job, const auto& elements, View<std::int64_t> total) {
    detail::forms::rank(job, elements, detail::Satisfies{predicate},
                        detail::Parted{detail::stored_in(first), detail::stored_in(second)}, total);
  };
  detail::select_view(on, "partition_copy", select, detail::view_of(in), detail::view_of(count),
                      first, second);
}

std::int64_t partition_copy(Workspace on, const detail::OnDevice auto& in,
                            detail::OnDevice auto&& chosen, detail::OnDevice auto&& others,
                            auto predicate) {
  const auto into = [&](auto count) {
    kiln::partition_copy_into(on, in, chosen, others, count, predicate);
  };
  return detail::computed<std::int64_t>(on, "partition_copy()", "partition_copy_async()", into);
}

[[nodiscard]] Task<std::int64_t> partition_copy_async(Workspace on, const detail::OnDevice auto& in,
                                                      detail::OnDevice auto&& chosen,
                                                      detail::OnDevice auto&& others,
                                                      auto predicate) {
  const auto into = [&](auto count) {
    kiln::partition_copy_into(on, in, chosen, others, count, predicate);
  };
  return detail::computed_async<std::int64_t>(on, into);
}

}  // namespace kiln
