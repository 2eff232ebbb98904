#pragma once

#include "../peer.hpp"

namespace bench {

/// One row of a matrix in compressed rows, times `x`.
template <class Indices, class Floats>
BENCH_SHARED float row_product(int row, Indices starts, Indices columns, Floats values, Floats x) {
  float sum = 0;
  for (int at = starts[row]; at < starts[row + 1]; ++at) sum += values[at] * x[columns[at]];
  return sum;
}

namespace peer {
void sparse_product(int rows, const int* starts, const int* columns, const float* values,
                    const float* x, float* y);
}  // namespace peer

}  // namespace bench
