// Turns a call of CUB, which first tells how much scratch memory it needs, into a Run.
#pragma once

#include <memory>
#include <stdexcept>

#include "cub.hpp"

namespace bench::cub {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

inline std::shared_ptr<void> device_memory(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  return {memory, cudaFree};
}

template <class Call>
Run with_scratch(Call call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes));
  return [call, bytes, scratch = device_memory(bytes)]() mutable {
    check(call(scratch.get(), bytes));
  };
}

}  // namespace bench::cub
