#include "monte_carlo.hpp"

namespace bench::peer {

__global__ void monte_carlo_kernel(int paths, AsianOption option, double* payoffs) {
  const int path = blockIdx.x * blockDim.x + threadIdx.x;
  if (path < paths) payoffs[path] = payoff(option, path);
}

void monte_carlo(int paths, AsianOption option, double* payoffs) {
  monte_carlo_kernel<<<blocks_for(paths), block_size>>>(paths, option, payoffs);
}

}  // namespace bench::peer
