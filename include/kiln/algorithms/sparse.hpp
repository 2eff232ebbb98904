// Sparse matrices in compressed sparse row (CSR) form, and their products.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <functional>
#include <numeric>

#include "kiln/algorithms/by_key.hpp"
#include "kiln/algorithms/detail/sparse_products.hpp"
#include "kiln/algorithms/detail/triplets.hpp"
#include "kiln/algorithms/sort.hpp"

namespace kiln {

/// Row y has the `values` from `offsets[y]` up to `offsets[y + 1]`, each in the column that
/// `columns` has at the same place. Those may be in any order, and may repeat. A kernel can take
/// one.
template <class T, std::integral Index = std::int32_t>
struct CsrView {
  std::int64_t column_count = 0;
  View<const Index> offsets;
  View<const Index> columns;
  View<const T> values;

  std::int64_t row_count() const { return offsets.size() - 1; }
};

/// The same, with buffers of its own.
template <class T, std::integral Index = std::int32_t>
struct CsrMatrix {
  std::int64_t column_count = 0;
  Buffer<Index> offsets;
  Buffer<Index> columns;
  Buffer<T> values;

  std::int64_t row_count() const { return offsets.size() - 1; }
  CsrView<T, Index> view() const { return {column_count, offsets, columns, values}; }
};

/// Sets `out` to the matrix times `in`. Both are vectors, or both are 2D with a row for each of the
/// matrix's columns and rows. Sums are made in the type of `out`'s elements, or in float for Half
/// and BFloat16. A bad offset or column is a KernelFault.
template <class Value, class Index, detail::OnDevice In, detail::OnDevice Out>
void sparse_multiply(Workspace on, const CsrView<Value, Index>& matrix, const In& in, Out&& out) {
  using T = detail::Accumulator<detail::ElementOf<Out>>;
  constexpr int rank = detail::rank_of<decltype(in.extent())>;
  static_assert(rank <= 2 && rank == detail::rank_of<decltype(out.extent())>,
                "a sparse product takes and gives two vectors, or two 2D buffers or views");
  const auto from = detail::view_of(in);
  const auto to = detail::view_of(out);
  const auto rows_of = [](const auto& view) {
    return detail::shape_of(view.extent()).axes[rank - 1];
  };
  detail::Job::run(on, "sparse_multiply", [&](detail::Job& job) {
    job.expect_usable(matrix.offsets, matrix.columns, matrix.values, from, to);
    job.expect_alike("columns", matrix.columns, "values", matrix.values);
    const auto rows = detail::segments_at(job, matrix.offsets, to);
    job.expect(rows_of(from) == matrix.column_count,
               "the matrix has {0} columns, and what it multiplies has {1} rows",
               matrix.column_count, rows_of(from));
    job.expect(rows_of(to) == rows.count(), "the matrix has {0} rows, and the output has {1}",
               rows.count(), rows_of(to));
    job.expect(matrix.column_count > 0 || matrix.values.empty(),
               "the matrix has {0} values, and no columns", matrix.values.size());
    const auto values = detail::read_before(job, matrix.values, to);
    const detail::CheckedColumns<Index> columns(detail::read_before(job, matrix.columns, to),
                                                matrix.column_count);
    if constexpr (rank == 1) {
      if (to.empty()) return;
      auto vector = detail::read_before(job, from, to);
      detail::forms::fold_segments(
          job, rows,
          detail::VectorTerms<T, Value, Index, decltype(vector)>{values, columns, vector},
          detail::stored_in(to), detail::Initial<T>(detail::filler<T>()),
          detail::Combine<T, std::plus<>>{});
    } else {
      job.expect(from.extent().x == to.extent().x,
                 "the dense matrix has {0} columns, and the output has {1}", from.extent().x,
                 to.extent().x);
      if (to.empty()) return;
      const auto dense = detail::table_read_before<detail::ElementOf<In>>(job, from, to);
      const int width = std::gcd(to.extent().x, job.tuning().pyramid.columns);
      const int pitch = std::gcd(std::gcd(dense.stride().y, to.stride().y), width);
      const detail::DenseLanes<T, Value, Index, detail::ElementOf<In>, detail::ElementOf<Out>>
          lanes{values, columns, dense, to, width, pitch};
      detail::pyramid::fold_segments(job, rows, lanes,
                                     detail::Initial(detail::filler<detail::Strip<T>>()),
                                     detail::AddStrips<T>{});
    }
  });
}

template <class Value, class Index>
void sparse_multiply(Workspace on, const CsrMatrix<Value, Index>& matrix,
                     const detail::OnDevice auto& in, detail::OnDevice auto&& out) {
  kiln::sparse_multiply(on, matrix.view(), in, out);
}

/// A matrix of `extent.x` columns and `extent.y` rows, with each of `values` at its row and column.
/// Those of one cell are added up, and each row is in the order of its columns. The buffers have
/// room for every triplet, and the last offset tells how much they use. It does not wait.
template <std::integral Index = std::int32_t, detail::OnDevice Rows, detail::OnDevice Columns,
          detail::OnDevice Values, class T = detail::ElementOf<Values>>
[[nodiscard]] CsrMatrix<T, Index> csr_from_triplets(Queue& on, Index2D extent, const Rows& rows,
                                                    const Columns& columns, const Values& values) {
  static_assert(std::integral<detail::ElementOf<Rows>> && std::integral<detail::ElementOf<Columns>>,
                "rows and columns must be integers");
  const auto ys = detail::view_of(rows);
  const auto xs = detail::view_of(columns);
  const auto terms = detail::view_of(values);
  CsrMatrix<T, Index> matrix{extent.x, {}, {}, {}};
  detail::Job::run(on, "csr_from_triplets", [&](detail::Job& job) {
    job.expect_extent(detail::shape_of(extent), true);
    job.expect_usable(ys, xs, terms);
    job.expect_alike("rows", ys, "values", terms);
    job.expect_alike("columns", xs, "values", terms);
    job.expect_counts<Index>(std::max<std::int64_t>(terms.size(), extent.x));
    matrix.offsets = on.allocate_for_overwrite<Index>(std::int64_t{extent.y} + 1);
    matrix.columns = on.allocate_for_overwrite<Index>(terms.size());
    matrix.values = on.allocate<T>(terms.size());

    const View<detail::Cell> cells = detail::zeroed_scratch<detail::Cell>(job, terms.size());
    const View<T> sorted = job.scratch<T>(terms.size());
    detail::transform_sequences(job, cells, detail::CellOf{extent}, detail::for_reading(job, ys),
                                detail::for_reading(job, xs));
    job.copy(terms, sorted);
    kiln::sort_by_key(on, cells, sorted);

    const View<detail::Cell> distinct = job.scratch<detail::Cell>(terms.size());
    const View<std::int64_t> count = job.scratch<std::int64_t>(1);
    kiln::reduce_by_key_into(on, cells, sorted, distinct, matrix.values, count);
    job.launch<detail::store_column<Index>>(terms.size(), distinct, count, matrix.columns.view());
    job.launch<detail::find_row<Index>>(matrix.offsets.size(), distinct, count,
                                        matrix.offsets.view());
  });
  return matrix;
}

}  // namespace kiln
