// The sizes that a matrix product accepts.
#include <array>

#include "kiln/algorithms/detail/matmul/run.hpp"

namespace kiln::detail::matrix {
namespace {

/// A vector becomes a row.
Region as_batch(Region region) {
  for (auto axis = static_cast<std::size_t>(region.extent.rank); axis < 3; ++axis)
    region.stride[axis] = 0;
  region.extent.rank = 3;
  return region;
}

}  // namespace

Batches as_batches(const Job& job, const Region& left, const Region& right, const Region& out) {
  const bool has_column = right.extent.rank == 1;
  const Batches batches{as_batch(left),
                        has_column ? as_batch(right) : with_axes_swapped(as_batch(right)),
                        has_column ? with_axes_swapped(as_batch(out)) : as_batch(out)};
  const auto [depth, rows, left_count] = batches.left.extent.axes;
  const auto [right_depth, columns, right_count] = batches.right.extent.axes;
  const auto [out_columns, out_rows, count] = batches.out.extent.axes;

  job.expect(depth == right_depth, "the left side has {0} columns, and the right side has {1} rows",
             depth, right_depth);
  job.expect(rows == out_rows, "the left side has {0} rows, and the output has {1}", rows,
             out_rows);
  job.expect(columns == out_columns, "the right side has {0} columns, and the output has {1}",
             columns, out_columns);
  for (const std::int64_t matrices : std::array{left_count, right_count}) {
    job.expect(matrices == count || matrices == 1,
               "a batch has {0} matrices, and the output has {1}", matrices, count);
  }
  // So that no index overflows within a tile of the end.
  constexpr std::int64_t longest = INT32_MAX - (1 << 16);
  for (const std::int64_t length : std::array{depth, rows, columns}) {
    job.expect(length <= longest, "a side of {0} elements is longer than the longest, {1}", length,
               longest);
  }
  return batches;
}

}  // namespace kiln::detail::matrix
