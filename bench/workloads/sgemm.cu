#include "../peer.hpp"

namespace bench::peer {

constexpr int tile_size = 32;

__global__ void sgemm_kernel(int n, const float* a, const float* b, float* c) {
  __shared__ float a_tile[tile_size][tile_size];
  __shared__ float b_tile[tile_size][tile_size];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int column = blockIdx.x * tile_size + x;
  const int row = blockIdx.y * tile_size + y;
  float sum = 0;
  for (int start = 0; start < n; start += tile_size) {
    a_tile[y][x] = a[row * n + start + x];
    b_tile[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < tile_size; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

/// `n` is a multiple of 32.
void sgemm(int n, const float* a, const float* b, float* c) {
  sgemm_kernel<<<dim3(n / tile_size, n / tile_size), dim3(tile_size, tile_size)>>>(n, a, b, c);
}

}  // namespace bench::peer
