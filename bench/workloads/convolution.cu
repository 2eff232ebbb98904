#include "convolution.hpp"

namespace bench::peer {

__global__ void convolution_kernel(int width, int height, Filter filter, const std::uint8_t* in,
                                   std::uint8_t* out) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) out[y * width + x] = filtered(x, y, width, height, filter, in);
}

void convolution(int width, int height, Filter filter, const std::uint8_t* in, std::uint8_t* out) {
  const dim3 blocks((width + 31) / 32, (height + 7) / 8);
  convolution_kernel<<<blocks, dim3(32, 8)>>>(width, height, filter, in, out);
}

}  // namespace bench::peer
