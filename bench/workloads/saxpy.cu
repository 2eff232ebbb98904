#include "../peer.hpp"

namespace bench::peer {

__global__ void saxpy_kernel(int n, float a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

void saxpy(int n, float a, const float* x, float* y) {
  saxpy_kernel<<<blocks_for(n), block_size>>>(n, a, x, y);
}

}  // namespace bench::peer
