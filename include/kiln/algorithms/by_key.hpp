// Folding each run of equal keys that lie side by side. There are fewer than 2^31 keys. More runs
// than the outputs have room for are a KernelFault. What the outputs have beyond the runs stays as
// it was.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include "kiln/algorithms/detail/fold_types.hpp"
#include "kiln/algorithms/select.hpp"

namespace kiln {
namespace detail {

/// A sink of forms::rank. It stores each run's first key and its start, and then the end of the
/// last.
template <class Out>
struct RunStarts {
  static constexpr bool reads_total = false;

  StoredIn<Out> keys;
  View<std::uint32_t> starts;  ///< One more than there is room for.
  std::uint32_t last_place;

  void operator()(std::int64_t index, const auto& key, bool is_first, std::int64_t before) const {
    const auto place = static_cast<std::uint32_t>(index);
    const auto run = static_cast<std::uint32_t>(before);
    const auto room = static_cast<std::uint32_t>(starts.size() - 1);
    if (is_first && run < room) keys(run, key);
    if (is_first && run <= room) starts[run] = place;
    if (place == last_place && run + is_first <= room) starts[run + is_first] = place + 1;
  }
};

/// Later kernels see only the runs that fit.
template <class Count>
void limit_runs(Index1D /*only*/, View<Count> total, Count room) {
  const Count found = total[0];
  total[0] = std::min(found, room);
  kiln_require(found <= room, "there are {0} runs, and the outputs have room for {1}", found, room);
}

/// Few enough threads that those with nothing to do cost little.
inline constexpr std::int64_t most_measuring = 1 << 20;

template <class Out>
void measure_runs(Index1D first, const FoundSegments& runs, const StoredIn<Out>& lengths) {
  for (std::int64_t run = first; run < runs.count(); run += most_measuring) {
    lengths(run, runs.start(run + 1) - runs.start(run));
  }
}

/// Finds the runs, and stores their keys and their count. `prepare(job)` comes before that, and
/// gives what is then called with the runs, to fill `out`.
template <class Keys, class Count, class Equal>
void find_runs(const Workspace& on, const char* name, const Keys& keys, const auto& keys_out,
               const auto& out, View<Count> count, const Equal& equal, auto prepare) {
  check_callable<Equal, ElementOf<Keys>, ElementOf<Keys>>();
  Job::run(on, name, [&](Job& job) {
    job.expect_usable(keys, keys_out, out);
    job.expect(keys.size() <= INT32_MAX, "it takes up to {1} keys, not {0}", keys.size(),
               INT32_MAX);
    const std::int64_t room = std::min({keys.size(), keys_out.size(), out.size()});
    job.expect(room > 0 || keys.empty(), "an output is empty, and there are {0} keys", keys.size());
    job.expect_count(count, "count", keys.size());
    job.expect_apart(keys_out, out, count);
    const auto finish = prepare(job);
    if (keys.empty()) return fill_sequence(job, count, 0);
    const auto sequence = read_before(job, keys, keys_out, count);
    const View<std::uint32_t> starts = job.scratch<std::uint32_t>(room + 1);
    count_into(job, count, [&](View<std::int64_t> total) {
      forms::rank(
          job, sequence, StartsRun{sequence, equal},
          RunStarts{stored_in(keys_out), starts, static_cast<std::uint32_t>(keys.size() - 1)},
          total);
      if (room < keys.size()) job.launch<limit_runs<std::int64_t>>(1, total, room);
      finish(FoundSegments{{starts}, total});
    });
  });
}

}  // namespace detail

/// Stores the first key of each run, the fold of its values, and how many runs there are in the one
/// integer of `count`. The folds are made in the type of `values_out`'s elements.
template <detail::OnDevice Out, class Op = std::plus<>, class Equal = std::equal_to<>>
void reduce_by_key_into(Workspace on, const detail::OnDevice auto& keys,
                        const detail::OnDevice auto& values, detail::OnDevice auto&& keys_out,
                        Out&& values_out, detail::OnDevice auto&& count, Op op = {},
                        Equal equal = {}) {
  using T = detail::Accumulator<detail::ElementOf<Out>>;
  detail::check_callable<Op, T, T>();
  const auto given_keys = detail::view_of(keys);
  const auto from = detail::view_of(values);
  const auto firsts = detail::view_of(keys_out);
  const auto to = detail::view_of(values_out);
  const auto found = detail::view_of(count);
  detail::find_runs(
      on, "reduce_by_key", given_keys, firsts, to, found, equal, [&](detail::Job& job) {
        job.expect_usable(from);
        job.expect_alike("keys", given_keys, "values", from);
        const auto source = detail::transformed<T>(
            detail::read_before(job, from, firsts, to, found), std::identity{});
        return [&, source](const detail::FoundSegments& runs) {
          detail::forms::fold_segments(job, runs, source, detail::stored_in(to),
                                       detail::Initial<T>(), detail::Combine<T, Op>{op});
        };
      });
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
  const auto to = detail::view_of(lengths);
  detail::find_runs(on, "run_lengths", detail::view_of(in), detail::view_of(out), to,
                    detail::view_of(count), equal, [&](detail::Job& job) {
                      job.expect_counts<detail::ElementOf<Lengths>>(in.size());
                      return [&](const detail::FoundSegments& runs) {
                        job.launch<detail::measure_runs<decltype(detail::for_writing(to))>>(
                            std::min(runs.most(), detail::most_measuring), runs,
                            detail::stored_in(to));
                      };
                    });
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
