// Reduce and scan for threads that never cooperate, in the chunks and passes forms. A thread folds
// a run of elements, and the runs' totals are the input of the next level. So the order of the
// operations depends on the size alone, and no float goes through a long chain of roundings.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

#include "kiln/algorithms/detail/callables.hpp"
#include "kiln/algorithms/detail/sequences.hpp"
#include "kiln/groups.hpp"
#include "kiln/kernel/grid.hpp"

namespace kiln::detail::runs {

/// Groups with a row of `lanes` threads for each of `rows`.
inline Groups groups_for(const Job& job, std::int64_t rows, int lanes = 1) {
  const int group_rows = job.tuning().runs.group_runs;
  return {count_of_parts(rows, group_rows), {lanes, group_rows}};
}

inline std::int64_t own_row() {
  return std::int64_t{grid::index().x} * group::size().y + group::index().y;
}

/// Each thread takes `run` elements. Those of one row take turns at them.
template <class T, class Source, class Op>
void fold_run(const Source& source, View<T> totals, Specialized<std::int32_t> run,
              const Initial<T>& initial, const Op& combine) {
  const std::int32_t lanes = group::size().x;
  const std::int32_t lane = group::index().x;
  const std::int64_t first = own_row() * lanes * run;
  const auto count =
      static_cast<std::int32_t>(std::min<std::int64_t>(source.size() - first, lanes * run));
  if (lane >= count) return;
  T total = source[first + lane];
  // The same iterations for every lane, and then what is left, since masks would slow the loop.
  // With its test inside, the loop has a constant count, and a short one unrolls.
  const std::int32_t iterations = count / lanes;
  for (std::int32_t iteration = 1; iteration < run; ++iteration) {
    if (iteration < iterations) total = combine(total, source[first + iteration * lanes + lane]);
  }
  const std::int32_t last = iterations * lanes + lane;
  if (lanes > 1 && iterations > 0 && last < count) total = combine(total, source[first + last]);
  totals[own_row() * lanes + lane] = initial ? combine(*initial, total) : total;
}

template <class T, class Source, class Op>
View<const T> fold_runs(Job& job, const Source& source, int run, int lanes, const Op& combine) {
  const std::int64_t rows = count_of_parts(source.size(), std::int64_t{lanes} * run);
  const std::int64_t in_last_row = source.size() - (rows - 1) * lanes * run;
  const View<T> totals =
      job.scratch<T>((rows - 1) * lanes + std::min<std::int64_t>(in_last_row, lanes));
  job.launch<fold_run<T, Source, Op>>(groups_for(job, rows, lanes), source, totals, run,
                                      Initial<T>(), combine);
  return totals;
}

template <class T, class Source, class Op>
void reduce(Job& job, const Source& source, View<T> result, const Initial<T>& initial,
            const Op& combine) {
  const RunTuning& tuning = job.tuning().runs;
  const int run = std::integral<T> ? tuning.integer_reduce_run : tuning.reduce_run;
  if (source.size() <= run) {
    return job.launch<fold_run<T, Source, Op>>(groups_for(job, 1), source, result, run, initial,
                                               combine);
  }
  const int lanes = Op::commutes ? tuning.reduce_lanes : 1;
  runs::reduce(job, fold_runs<T>(job, source, run, lanes, combine), result, initial, combine);
}

/// The results of a scan, from the start of a run on. Its elements are folded apart from the carry,
/// which may be so large that they would round away one by one.
template <class T, class Op>
class Running {
 public:
  /// `carries` has the fold up to the end of each run.
  Running(const T& first, std::int64_t run, View<const T> carries, const Initial<T>& initial,
          const Op& combine)
      : combine_(combine),
        has_carry_(run > 0 || initial),
        carry_(carries[std::max<std::int64_t>(run - 1, 0)]),
        own_(first),
        before_(first) {
    if (initial) carry_ = run > 0 ? combine(*initial, carry_) : *initial;
    before_ = carry_;
  }

  void add(const T& element) {
    before_ = inclusive();
    own_ = combine_(own_, element);
  }

  T inclusive() const { return has_carry_ ? combine_(carry_, own_) : own_; }
  const T& exclusive() const { return before_; }

 private:
  const Op& combine_;
  bool has_carry_;
  T carry_;
  T own_;
  T before_;
};

/// A thread gives the results of a whole run, or with `is_gathered`, that of one element.
template <class T, class Source, class Sink, class Op>
void scan_run(const Source& source, const Sink& sink, View<const T> carries,
              Specialized<std::int32_t> run, Specialized<bool> is_gathered,
              const Initial<T>& initial, const Op& combine) {
  const std::int64_t thread = own_row();
  const std::int64_t own_run = is_gathered ? thread / run : thread;
  const std::int64_t first = own_run * run;
  const std::int64_t last = is_gathered ? thread : std::min(first + run, source.size()) - 1;
  if ((is_gathered ? last : first) >= source.size()) return;
  Running<T, Op> running(source[first], own_run, carries, initial, combine);
  const auto result = [&] { return initial ? running.exclusive() : running.inclusive(); };
  const auto steps = static_cast<std::int32_t>(last - first);
  for (std::int32_t step = 0; step < run - 1; ++step) {
    if (step >= steps) continue;
    if (!is_gathered) sink(first + step, result());
    running.add(source[first + step + 1]);
  }
  sink(last, result());
}

template <class T, class Source, class Sink, class Op>
void scan(Job& job, const Source& source, const Sink& sink, const Initial<T>& initial,
          const Op& combine) {
  const std::int32_t run = job.tuning().runs.scan_run;
  const bool is_gathered = job.tuning().runs.scans_gather;
  const std::int64_t count = count_of_parts(source.size(), run);
  // Even if it is not read, since a view of nothing would make another variant of the kernel.
  const View<T> carries = job.scratch<T>(count);
  if (count > 1) {
    runs::scan(job, fold_runs<T>(job, source, run, 1, combine), StoredIn<View<T>>{carries},
               Initial<T>(), combine);
  }
  job.launch<scan_run<T, Source, Sink, Op>>(groups_for(job, is_gathered ? source.size() : count),
                                            source, sink, View<const T>(carries), run, is_gathered,
                                            initial, combine);
}

}  // namespace kiln::detail::runs
