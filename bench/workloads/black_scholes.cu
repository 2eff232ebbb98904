#include "black_scholes.hpp"

namespace bench::peer {

__global__ void black_scholes_kernel(int n, Market market, const float* spot, const float* strike,
                                     const float* years, float* call, float* put) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const Prices prices = price(market, spot[i], strike[i], years[i]);
  call[i] = prices.call;
  put[i] = prices.put;
}

void black_scholes(int n, Market market, const float* spot, const float* strike, const float* years,
                   float* call, float* put) {
  black_scholes_kernel<<<blocks_for(n), block_size>>>(n, market, spot, strike, years, call, put);
}

}  // namespace bench::peer
