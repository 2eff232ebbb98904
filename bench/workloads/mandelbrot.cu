#include "mandelbrot.hpp"

namespace bench::peer {

__global__ void mandelbrot_kernel(int n, int limit, int* counts) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n * n) counts[i] = escape_count<float>(i, n, limit);
}

void mandelbrot(int n, int limit, int* counts) {
  mandelbrot_kernel<<<blocks_for(n * n), block_size>>>(n, limit, counts);
}

}  // namespace bench::peer
