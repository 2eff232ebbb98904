#include "sparse_product.hpp"

namespace bench::peer {

__global__ void sparse_product_kernel(int rows, const int* starts, const int* columns,
                                      const float* values, const float* x, float* y) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < rows) y[row] = row_product(row, starts, columns, values, x);
}

void sparse_product(int rows, const int* starts, const int* columns, const float* values,
                    const float* x, float* y) {
  sparse_product_kernel<<<blocks_for(rows), block_size>>>(rows, starts, columns, values, x, y);
}

}  // namespace bench::peer
