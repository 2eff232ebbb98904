#include "../peer.hpp"

namespace bench::peer {

constexpr int tile_size = 32;
constexpr int group_rows = 8;

__global__ void transpose_kernel(int n, const float* in, float* out) {
  __shared__ float tile[tile_size][tile_size + 1];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int left = blockIdx.x * tile_size;
  const int top = blockIdx.y * tile_size;
  for (int row = 0; row < tile_size; row += group_rows) {
    tile[y + row][x] = in[(top + y + row) * n + left + x];
  }
  __syncthreads();
  for (int row = 0; row < tile_size; row += group_rows) {
    out[(left + y + row) * n + top + x] = tile[x][y + row];
  }
}

/// `n` is a multiple of 32.
void transpose(int n, const float* in, float* out) {
  transpose_kernel<<<dim3(n / tile_size, n / tile_size), dim3(tile_size, group_rows)>>>(n, in, out);
}

}  // namespace bench::peer
