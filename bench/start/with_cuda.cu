#include <chrono>
#include <cstdio>
#include <vector>

__global__ void saxpy(int count, float a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) y[i] = a * x[i] + y[i];
}

int main() {
  constexpr int count = 1024;
  constexpr std::size_t bytes = count * sizeof(float);
  std::vector<float> values(count, 1);
  const auto start = std::chrono::steady_clock::now();
  cudaSetDevice(0);
  const std::chrono::duration<double, std::milli> opening =
      std::chrono::steady_clock::now() - start;
  float* x = nullptr;
  float* y = nullptr;
  cudaMalloc(&x, bytes);
  cudaMalloc(&y, bytes);
  cudaMemcpy(x, values.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(y, values.data(), bytes, cudaMemcpyHostToDevice);
  saxpy<<<count / 256, 256>>>(count, 2, x, y);
  cudaMemcpy(values.data(), y, bytes, cudaMemcpyDeviceToHost);
  std::printf("%g %g\n", values.back(), opening.count());
  std::fflush(stdout);
}
