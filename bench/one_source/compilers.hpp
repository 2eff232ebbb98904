// All that differs between the builds of a kernel by nvcc, with OpenMP and by kilnc. Each build has
// its own inline namespace, BENCH_BUILD, since two of them share a program.
#pragma once

#include <vector>

#include "../peer.hpp"
#include "build.hpp"

#if defined(__CUDACC__)
#include <cuda_fp16.h>
#define BENCH_BUILD by_nvcc
#elif defined(_OPENMP)
#include <atomic>
#define BENCH_BUILD with_openmp
#else
#include <kiln/kiln.hpp>
#define BENCH_BUILD by_kilnc
#endif

namespace bench::one_source {
inline namespace BENCH_BUILD {

#if defined(__CUDACC__)

using Half = __half;

template <class T>
__device__ T add_to(T& place, T value) {
  return atomicAdd(&place, value);
}

template <class Kernel>
__global__ void call_for_each_index(int n, Kernel kernel) {
  const int i = blockIdx.x * peer::block_size + threadIdx.x;
  if (i < n) kernel(i);
}

template <class Kernel>
void launch(const Build& /*build*/, int n, Kernel kernel) {
  call_for_each_index<<<peer::blocks_for(n), peer::block_size>>>(n, kernel);
}

#elif defined(_OPENMP)

using Half = _Float16;

template <class T>
T add_to(T& place, T value) {
  return std::atomic_ref(place).fetch_add(value, std::memory_order_relaxed);
}

template <class Kernel>
void launch(const Build& /*build*/, int n, Kernel kernel) {
#pragma omp parallel for simd firstprivate(kernel)
  for (int i = 0; i < n; ++i) kernel(i);
}

#else

using Half = kiln::Half;

template <class T>
T add_to(T& place, T value) {
  return kiln::atomic::add(place, value);
}

template <class Kernel>
void launch(const Build& build, int n, Kernel kernel) {
  build.gpu->launch(n, kernel);
}

#endif

#if defined(__CUDACC__) || defined(_OPENMP)

template <class T>
peer::Array<T> upload(const Build& /*build*/, const std::vector<T>& host) {
  return peer::Array<T>(host);
}

template <class T>
T* view_of(peer::Array<T>& array) {
  return array.data();
}

inline void add_build(const char* name, const char* /*title*/, const SetUp& set_up) {
  add_peer_build(name, set_up);
}

#else

template <class T>
kiln::Buffer<T> upload(const Build& build, const std::vector<T>& host) {
  return build.gpu->upload(host);
}

template <class T>
kiln::View<T> view_of(kiln::Buffer<T>& buffer) {
  return buffer.view();
}

inline void add_build(const char* name, const char* title, const SetUp& set_up) {
  add_kiln_build(name, title, set_up);
}

#endif

}  // namespace BENCH_BUILD
}  // namespace bench::one_source
