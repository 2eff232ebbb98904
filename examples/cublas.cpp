// A layer of a neural network, max(0, A x B + bias), by kiln and cuBLAS in turn on one stream with
// no copy and no wait between them. It runs once on kiln's stream and memory, and once on CUDA's.
#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <kiln/cuda.hpp>
#include <kiln/kiln.hpp>
#include <memory>
#include <stdexcept>
#include <vector>

namespace {

constexpr int size = 256;
constexpr kiln::Index2D extent{size, size};

// Small integers, so that every sum is exact in any order.
float a_at(int x, int y) { return static_cast<float>((x + 2 * y) % 7 - 3); }
float b_at(int x, int y) { return static_cast<float>((3 * x + y) % 5 - 2); }
float activate(float sum, int x) { return std::max(0.f, sum + static_cast<float>(x % 3)); }

void fill(kiln::Index2D i, kiln::View2D<float> a, kiln::View2D<float> b) {
  a[i] = a_at(i.x, i.y);
  b[i] = b_at(i.x, i.y);
}

void finish(kiln::Index2D i, kiln::View2D<float> c) { c[i] = activate(c[i], i.x); }

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

std::vector<float> layer(kiln::Queue& queue, kiln::View2D<float> c) {
  cublasHandle_t blas = nullptr;
  check(cublasCreate(&blas));
  const std::unique_ptr<cublasContext, decltype(&cublasDestroy)> owner(blas, cublasDestroy);
  check(cublasSetStream(blas, kiln::cuda::native_stream(queue)));

  auto a = queue.allocate_for_overwrite<float>(extent);
  auto b = queue.allocate_for_overwrite<float>(extent);
  queue.launch<fill>(extent, a, b);
  // cuBLAS goes column by column, so it sees each matrix transposed, and takes them the other way.
  const float one = 1;
  const float zero = 0;
  check(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, size, size, size, &one,
                    kiln::cuda::native_pointer(b), size, kiln::cuda::native_pointer(a), size, &zero,
                    kiln::cuda::native_pointer(c), size));
  queue.launch<finish>(extent, c);
  return queue.download(c);
}

std::vector<float> with_kilns_handles(kiln::Accelerator& gpu) {
  auto c = gpu.allocate<float>(extent);
  return layer(gpu, c);
}

std::vector<float> with_cudas_handles(const kiln::Accelerator& gpu) {
  cudaStream_t native = nullptr;
  check(cudaStreamCreate(&native));
  const std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> stream_owner(native,
                                                                                cudaStreamDestroy);
  void* memory = nullptr;
  check(cudaMalloc(&memory, sizeof(float) * size * size));
  const std::unique_ptr<void, decltype(&cudaFree)> memory_owner(memory, cudaFree);

  kiln::Stream stream = kiln::cuda::borrow_stream(gpu, native);
  auto c = kiln::cuda::borrow_buffer(stream, static_cast<float*>(memory), size * size);
  return layer(stream, c.view().as_2d(extent));
}

std::vector<float> on_the_host() {
  std::vector<float> c;
  for (int y = 0; y < size; ++y) {
    for (int x = 0; x < size; ++x) {
      float sum = 0;
      for (int k = 0; k < size; ++k) sum += a_at(k, y) * b_at(x, k);
      c.push_back(activate(sum, x));
    }
  }
  return c;
}

bool report(const char* whose, bool is_right) {
  std::printf("On %s stream and memory: %s\n", whose, is_right ? "the same as the host" : "WRONG");
  return is_right;
}

}  // namespace

int main() try {
  kiln::Accelerator gpu = kiln::Context().create_accelerator(kiln::Backend::cuda);
  const std::vector<float> expected = on_the_host();
  const bool first = report("kiln's", with_kilns_handles(gpu) == expected);
  const bool second = report("CUDA's", with_cudas_handles(gpu) == expected);
  return first && second ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
