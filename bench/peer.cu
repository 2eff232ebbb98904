#include <cuda_runtime.h>

#include <stdexcept>

#include "peer.hpp"

namespace bench::peer {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

}  // namespace

bool is_on_host() { return false; }
std::string name() { return "nvcc"; }

std::string compiler() {
  return "nvcc " + std::to_string(__CUDACC_VER_MAJOR__) + "." +
         std::to_string(__CUDACC_VER_MINOR__);
}

std::shared_ptr<void> allocate(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  return {memory, cudaFree};
}

void copy(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
}

void synchronize() {
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
}

}  // namespace bench::peer
