#include "../peer.hpp"
#include "n_body.hpp"

namespace bench::peer {

__global__ void n_body_kernel(int n, const float4* bodies, float4* accelerations) {
  __shared__ float4 tile[block_size];
  const int global = blockIdx.x * block_size + threadIdx.x;
  const float4 self = bodies[global];
  float4 sum{};
  for (int start = 0; start < n; start += block_size) {
    tile[threadIdx.x] = bodies[start + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < block_size; ++j) {
      const float4 other = tile[j];
      const float dx = other.x - self.x;
      const float dy = other.y - self.y;
      const float dz = other.z - self.z;
      const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + softening);
      const float scale = other.w * inverse * inverse * inverse;
      sum.x += dx * scale;
      sum.y += dy * scale;
      sum.z += dz * scale;
    }
    __syncthreads();
  }
  accelerations[global] = sum;
}

void n_body(int n, const float* bodies, float* accelerations) {
  n_body_kernel<<<n / block_size, block_size>>>(n, reinterpret_cast<const float4*>(bodies),
                                                reinterpret_cast<float4*>(accelerations));
}

}  // namespace bench::peer
