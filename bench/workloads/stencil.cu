#include "../peer.hpp"

namespace bench::peer {

__global__ void stencil_kernel(int n, const float* in, float* out) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int i = y * n + x;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1) {
    out[i] = 0.2F * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
  } else {
    out[i] = in[i];
  }
}

/// `n` is a multiple of 32.
void stencil(int n, const float* in, float* out) {
  stencil_kernel<<<dim3(n / 32, n / 8), dim3(32, 8)>>>(n, in, out);
}

}  // namespace bench::peer
