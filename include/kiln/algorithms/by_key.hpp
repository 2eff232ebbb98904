// Folding each run of equal keys that lie side by side. The outputs need room for as many runs as
// there are keys, which are fewer than 2^31. What they have beyond the runs stays as it was.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include "kiln/algorithms/detail/fold_types.hpp"
#include "kiln/algorithms/detail/forms.hpp"

namespace kiln {
namespace detail {

/// Some neighbouring elements, by the fold of their last run.
template <class T>
struct LastRun {
  T value;
  std::uint32_t ends;  ///< Two for each run that ends before the last element, and one for that.
};

template <class T, class Op>
struct WithinRuns {
  static constexpr bool commutes = false;

  Op combine;

  LastRun<T> operator()(const LastRun<T>& left, const LastRun<T>& right) const {
    const std::uint32_t parted = left.ends & 1;
    const bool goes_on = (parted | right.ends >> 1) == 0;
    return {goes_on ? combine(left.value, right.value) : right.value,
            left.ends + parted + right.ends};
  }
};

/// One element, with the key that a run after it would have.
template <class T, class Key>
struct BeforeKey : LastRun<T> {
  Key next;
};

template <class T, class Keys, class Values, class Equal, class Key = ElementOf<Keys>>
struct KeyedValues {
  using Read = T;

  Keys keys;
  Values values;
  Equal equal;

  static LastRun<T> padding() { return {filler<T>(), 2}; }
  std::int64_t size() const { return keys.size(); }

  BeforeKey<T, Key> operator[](std::int64_t index) const {
    // Both keys are read before any branch, so that loads can overlap.
    const auto own = static_cast<std::int32_t>(index);
    const std::int32_t place = std::min(own + 1, static_cast<std::int32_t>(size()) - 1);
    const Key key = keys[index];
    const Key next = keys[place];
    return {{static_cast<T>(values[index]), place == own || !equal(key, next)}, next};
  }
};

struct Ones {
  int operator[](std::int64_t /*index*/) const { return 1; }
};

template <class Keys, class KeysOut, class ValuesOut, class Count>
struct StoredRuns {
  Keys keys;
  StoredIn<KeysOut> keys_out;
  StoredIn<ValuesOut> values_out;
  View<Count> count;

  /// An element that ends a run stores its fold, and the key of the next.
  void store(std::int64_t index, const auto& through, auto next_key) const {
    if ((through.ends & 1) == 0) return;
    const std::uint32_t run = through.ends >> 1;
    values_out(run, through.value);
    if (static_cast<std::int32_t>(index) != static_cast<std::int32_t>(keys.size()) - 1)
      return keys_out(run + 1, next_key());
    keys_out(0, keys[0]);
    count[0] = static_cast<Count>(run + 1);
  }

  void operator()(std::int64_t index, const auto& through) const {
    store(index, through, [&] { return keys[index + 1]; });
  }
  void operator()(std::int64_t index, const auto& through, const auto& element) const {
    store(index, through, [&] { return element.next; });
  }
};

/// `values(job)` gives their sequence.
template <class Keys, class ValuesOut, class Count, class Op, class Equal,
          class T = Accumulator<ElementOf<ValuesOut>>>
void fold_runs_of(const Workspace& on, const char* name, const Keys& keys, auto values,
                  const auto& keys_out, const ValuesOut& values_out, View<Count> count,
                  const Op& op, const Equal& equal) {
  check_callable<Op, T, T>();
  check_callable<Equal, ElementOf<Keys>, ElementOf<Keys>>();
  Job::run(on, name, [&](Job& job) {
    job.expect_usable(keys, keys_out, values_out);
    job.expect(keys.size() <= INT32_MAX, "it takes up to {1} keys, not {0}", keys.size(),
               INT32_MAX);
    job.expect_room(keys_out, keys);
    job.expect_room(values_out, keys);
    job.expect_count(count, "count", keys.size());
    job.expect_apart(keys_out, values_out, count);
    auto folded = values(job);
    if (keys.empty()) return fill_sequence(job, count, 0);
    auto sequence = read_before(job, keys, keys_out, values_out, count);
    forms::scan(
        job, KeyedValues<T, decltype(sequence), decltype(folded), Equal>{sequence, folded, equal},
        StoredRuns{sequence, stored_in(keys_out), stored_in(values_out), count},
        Initial<LastRun<T>>(), WithinRuns<T, Combine<T, Op>>{{op}});
  });
}

}  // namespace detail

/// Stores the first key of each run, the fold of its values, and how many runs there are in the one
/// integer of `count`. The folds are made in the type of `values_out`'s elements.
template <class Op = std::plus<>, class Equal = std::equal_to<>>
void reduce_by_key_into(Workspace on, const detail::OnDevice auto& keys,
                        const detail::OnDevice auto& values, detail::OnDevice auto&& keys_out,
                        detail::OnDevice auto&& values_out, detail::OnDevice auto&& count,
                        Op op = {}, Equal equal = {}) {
  const auto from = detail::view_of(keys);
  const auto first = detail::view_of(keys_out);
  const auto second = detail::view_of(values_out);
  const auto third = detail::view_of(count);
  const auto read_values = [&, folded = detail::view_of(values)](detail::Job& job) {
    job.expect_usable(folded);
    job.expect_alike("keys", from, "values", folded);
    return detail::read_before(job, folded, first, second, third);
  };
  detail::fold_runs_of(on, "reduce_by_key", from, read_values, first, second, third, op, equal);
}

/// The same, but it waits and returns the count.
template <class Op = std::plus<>, class Equal = std::equal_to<>>
std::int64_t reduce_by_key(Workspace on, const detail::OnDevice auto& keys,
                           const detail::OnDevice auto& values, detail::OnDevice auto&& keys_out,
                           detail::OnDevice auto&& values_out, Op op = {}, Equal equal = {}) {
  const auto into = [&](auto count) {
    kiln::reduce_by_key_into(on, keys, values, keys_out, values_out, count, op, equal);
  };
  return detail::computed<std::int64_t>(on, "reduce_by_key()", "reduce_by_key_async()", into);
}

template <class Op = std::plus<>, class Equal = std::equal_to<>>
[[nodiscard]] Task<std::int64_t> reduce_by_key_async(Workspace on,
                                                     const detail::OnDevice auto& keys,
                                                     const detail::OnDevice auto& values,
                                                     detail::OnDevice auto&& keys_out,
                                                     detail::OnDevice auto&& values_out, Op op = {},
                                                     Equal equal = {}) {
  const auto into = [&](auto count) {
    kiln::reduce_by_key_into(on, keys, values, keys_out, values_out, count, op, equal);
  };
  return detail::computed_async<std::int64_t>(on, into);
}

/// Stores the first element of each run of equal ones, its length, and how many runs there are.
template <detail::OnDevice Lengths, class Equal = std::equal_to<>>
void run_lengths_into(Workspace on, const detail::OnDevice auto& in, detail::OnDevice auto&& out,
                      Lengths&& lengths, detail::OnDevice auto&& count, Equal equal = {}) {
  const auto ones = [&](detail::Job& job) {
    job.expect_counts<detail::ElementOf<Lengths>>(in.size());
    return detail::Ones{};
  };
  detail::fold_runs_of(on, "run_lengths", detail::view_of(in), ones, detail::view_of(out),
                       detail::view_of(lengths), detail::view_of(count), std::plus<>{}, equal);
}

/// The same, but it waits and returns the count.
template <class Equal = std::equal_to<>>
std::int64_t run_lengths(Workspace on, const detail::OnDevice auto& in, detail::OnDevice auto&& out,
                         detail::OnDevice auto&& lengths, Equal equal = {}) {
  const auto into = [&](auto count) { kiln::run_lengths_into(on, in, out, lengths, count, equal); };
  return detail::computed<std::int64_t>(on, "run_lengths()", "run_lengths_async()", into);
}

template <class Equal = std::equal_to<>>
[[nodiscard]] Task<std::int64_t> run_lengths_async(Workspace on, const detail::OnDevice auto& in,
                                                   detail::OnDevice auto&& out,
                                                   detail::OnDevice auto&& lengths,
                                                   Equal equal = {}) {
  const auto into = [&](auto count) { kiln::run_lengths_into(on, in, out, lengths, count, equal); };
  return detail::computed_async<std::int64_t>(on, into);
}

}  // namespace kiln
