#include "softmax.hpp"

namespace bench::peer {

struct Block {
  float* shared;
  int thread;

  __device__ static void barrier() { __syncthreads(); }
};

__global__ void softmax_kernel(int columns, const float* in, float* out) {
  __shared__ float shared[block_size];
  softmax_row(Block{shared, static_cast<int>(threadIdx.x)}, blockIdx.x, columns, in, out);
}

void softmax(int rows, int columns, const float* in, float* out) {
  softmax_kernel<<<rows, block_size>>>(columns, in, out);
}

}  // namespace bench::peer
