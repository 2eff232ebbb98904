#include "grey.hpp"

namespace bench::peer {

__global__ void grey_kernel(int n, const Rgba* in, std::uint8_t* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = brightness(in[i]);
}

void grey(int n, const Rgba* in, std::uint8_t* out) {
  grey_kernel<<<blocks_for(n), block_size>>>(n, in, out);
}

}  // namespace bench::peer
