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
  float* x = nullptr;
  float* y = nullptr;
  cudaMalloc(&x, bytes);
  cudaMalloc(&y, bytes);
  cudaMemcpy(x, values.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(y, values.data(), bytes, cudaMemcpyHostToDevice);
  saxpy<<<count / 256, 256>>>(count, 2, x, y);
  cudaMemcpy(values.data(), y, bytes, cudaMemcpyDeviceToHost);
  std::printf("%g\n", values.back());
  std::fflush(stdout);
}
