// Triplets become CSR by a sort on their cells, and a sum of each cell's values.
#pragma once

#include <cstdint>

#include "kiln/algorithms/detail/each.hpp"

namespace kiln::detail {

/// A place in a matrix, with the row in its upper half.
using Cell = std::uint64_t;

struct CellOf {
  Index2D extent;

  [[gnu::always_inline]] Cell operator()(std::int64_t row, std::int64_t column) const {
    kiln_require(is_below(row, extent.y), "row {0} is outside a matrix of {1} rows", row, extent.y);
    kiln_require(is_below(column, extent.x), "column {0} is outside a matrix of {1} columns",
                 column, extent.x);
    return as_unsigned(row) << 32 | as_unsigned(column);
  }
};

/// Those past the `count` are zero.
template <class Index>
void store_column(Index1D at, View<const Cell> cells, View<const std::int64_t> count,
                  View<Index> columns) {
  columns[at] = at < count[0] ? static_cast<Index>(cells[at] & UINT32_MAX) : 0;
}

template <class Index>
void find_row(LongIndex1D row, View<const Cell> cells, View<const std::int64_t> count,
              View<Index> offsets) {
  std::uint32_t low = 0;
  for (auto high = static_cast<std::uint32_t>(count[0]); low < high;) {
    const std::uint32_t middle = (low + high) / 2;
    const bool is_before = cells[middle] >> 32 < as_unsigned(row);
    low = is_before ? middle + 1 : low;
    high = is_before ? high : middle;
  }
  offsets[row] = static_cast<Index>(low);
}

}  // namespace kiln::detail
