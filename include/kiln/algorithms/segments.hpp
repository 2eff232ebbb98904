// Reductions and scans of each segment of a sequence, and of each row of a table. The work is
// shared out evenly, whatever their lengths.
//
// `offsets` has one more integer than there are segments, and segment s has the elements from
// `offsets[s]` up to `offsets[s + 1]`. Offsets that go down or leave the input are a KernelFault.
// Folds are made in the type of the output's elements, or in float for Half and BFloat16.
#pragma once

#include <cstdint>
#include <functional>
#include <type_traits>

#include "kiln/algorithms/detail/fold_types.hpp"
#include "kiln/algorithms/detail/segment_scans.hpp"

namespace kiln {
namespace detail {

/// Rows whose neighbours are nearer in memory than their own elements, as lanes with one segment.
template <class T, class Element, class Out>
struct RowsAsLanes {
  View2D<const Element> table;
  StoredIn<Out> out;

  std::int32_t count() const { return table.extent().y; }
  std::int64_t size() const { return table.extent().x; }
  auto source(std::int32_t row) const { return transformed<T>(table.row(row), std::identity{}); }
  auto sink(std::int32_t row) const {
    return [this, row](std::int64_t /*segment*/, const T& fold) { out(row, fold); };
  }
};

template <class Table>
View2D<const ElementOf<Table>> table_of(const Table& table) {
  static_assert(rank_of<decltype(table.extent())> == 2, "rows are those of a 2D buffer or view");
  return view_of(table);
}

auto rows_of(const auto& table) {
  return [rows = Rows(table_of(table).extent())](Job& /*job*/) { return rows; };
}

auto segments_of(const auto& offsets, const auto& out) {
  return [starts = view_of(offsets), to = view_of(out)](Job& job) {
    job.expect_usable(starts);
    return segments_at(job, starts, to);
  };
}

}  // namespace detail

/// Sets `out[s]` to the fold of `initial` and the elements of segment s.
template <detail::OnDevice Out, class Op = std::plus<>>
void reduce_segments(Workspace on, const detail::OnDevice auto& in,
                     const detail::OnDevice auto& offsets, Out&& out,
                     const detail::ElementOf<Out>& initial = {}, Op op = {}) {
  using T = detail::Accumulator<detail::ElementOf<Out>>;
  detail::check_callable<Op, T, T>();
  const auto from = detail::view_of(in);
  const auto to = detail::view_of(out);
  detail::Job::run(on, "reduce_segments", [&](detail::Job& job) {
    job.expect_usable(from, to);
    const auto segments = detail::segments_of(offsets, to)(job);
    job.expect(to.size() == segments.count(),
               "there are {0} segments, and the output has {1} elements", segments.count(),
               to.size());
    if (to.empty()) return;
    detail::forms::fold_segments<T>(
        job, segments, detail::transformed<T>(detail::read_before(job, from, to), std::identity{}),
        detail::stored_in(to), detail::Initial<T>(initial), detail::Combine<T, Op>{op});
  });
}

/// Sets `out[y]` to the fold of `initial` and row y. For columns, give it `table.transposed()`.
template <detail::OnDevice Table, detail::OnDevice Out, class Op = std::plus<>>
void reduce_rows(Workspace on, const Table& table, Out&& out,
                 const detail::ElementOf<Out>& initial = {}, Op op = {}) {
  using Element = detail::ElementOf<Table>;
  using T = detail::Accumulator<detail::ElementOf<Out>>;
  detail::check_callable<Op, T, T>();
  const auto from = detail::table_of(table);
  const auto to = detail::view_of(out);
  const detail::Initial<T> first(initial);
  const detail::Combine<T, Op> combine{op};
  detail::Job::run(on, "reduce_rows", [&](detail::Job& job) {
    job.expect_usable(from, to);
    const Index2D extent = from.extent();
    job.expect(to.size() == extent.y, "there are {0} rows, and the output has {1} elements",
               extent.y, to.size());
    if (to.empty()) return;
    if (from.stride().y < from.stride().x) {
      const detail::RowsAsLanes<T, Element, decltype(detail::for_writing(to))> lanes{
          detail::table_read_before(job, from, to), detail::stored_in(to)};
      return detail::pyramid::fold_segments<T>(job, detail::Rows({extent.x, 1}), lanes, first,
                                               combine);
    }
    detail::forms::fold_segments<T>(
        job, detail::Rows(extent),
        detail::transformed<T>(detail::read_before(job, from, to), std::identity{}),
        detail::stored_in(to), first, combine);
  });
}

/// As inclusive_scan, for each segment. Elements of `out` that lie in none stay as they are.
template <detail::OnDevice Out, class Op = std::plus<>>
void inclusive_scan_segments(Workspace on, const detail::OnDevice auto& in,
                             const detail::OnDevice auto& offsets, Out&& out, Op op = {}) {
  detail::scan_segments(on, "inclusive_scan_segments", detail::view_of(in),
                        detail::segments_of(offsets, out), detail::view_of(out),
                        detail::Initial<detail::Accumulator<detail::ElementOf<Out>>>(), op);
}

template <detail::OnDevice Out, class Op = std::plus<>>
void exclusive_scan_segments(Workspace on, const detail::OnDevice auto& in,
                             const detail::OnDevice auto& offsets, Out&& out,
                             const detail::ElementOf<Out>& initial = {}, Op op = {}) {
  detail::scan_segments(on, "exclusive_scan_segments", detail::view_of(in),
                        detail::segments_of(offsets, out), detail::view_of(out),
                        detail::Initial<detail::Accumulator<detail::ElementOf<Out>>>(initial), op);
}

/// The same for each row.
template <detail::OnDevice Out, class Op = std::plus<>>
void inclusive_scan_rows(Workspace on, const detail::OnDevice auto& table, Out&& out, Op op = {}) {
  detail::scan_segments(on, "inclusive_scan_rows", detail::view_of(table), detail::rows_of(table),
                        detail::view_of(out),
                        detail::Initial<detail::Accumulator<detail::ElementOf<Out>>>(), op);
}

template <detail::OnDevice Out, class Op = std::plus<>>
void exclusive_scan_rows(Workspace on, const detail::OnDevice auto& table, Out&& out,
                         const detail::ElementOf<Out>& initial = {}, Op op = {}) {
  detail::scan_segments(on, "exclusive_scan_rows", detail::view_of(table), detail::rows_of(table),
                        detail::view_of(out),
                        detail::Initial<detail::Accumulator<detail::ElementOf<Out>>>(initial), op);
}

}  // namespace kiln
