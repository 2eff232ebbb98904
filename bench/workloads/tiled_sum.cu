#include "../peer.hpp"

namespace bench::peer {

__global__ void tiled_sum_kernel(const float* in, float* sums) {
  __shared__ float tile[block_size];
  const int local = threadIdx.x;
  tile[local] = in[blockIdx.x * block_size + local];
  __syncthreads();
  for (int half = block_size / 2; half > 0; half /= 2) {
    if (local < half) tile[local] += tile[local + half];
    __syncthreads();
  }
  if (local == 0) sums[blockIdx.x] = tile[0];
}

/// `n` is a multiple of the block's size.
void tiled_sum(int n, const float* in, float* sums) {
  tiled_sum_kernel<<<n / block_size, block_size>>>(in, sums);
}

}  // namespace bench::peer
