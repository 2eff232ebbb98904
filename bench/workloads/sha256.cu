#include "sha256.hpp"

namespace bench::peer {

__global__ void sha256_kernel(int n, const Message* messages, Digest* digests) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) digests[i] = digest_of(messages[i]);
}

void sha256(int n, const Message* messages, Digest* digests) {
  sha256_kernel<<<blocks_for(n), block_size>>>(n, messages, digests);
}

}  // namespace bench::peer
