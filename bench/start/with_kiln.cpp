// A whole program, as far as its first result. with_cuda.cu is the same, built ahead of time.
#include <chrono>
#include <cstdio>
#include <kiln/kiln.hpp>
#include <vector>

namespace {

void saxpy(kiln::Index1D i, float a, kiln::View<const float> x, kiln::View<float> y) {
  y[i] = a * x[i] + y[i];
}

}  // namespace

int main() {
  constexpr int count = 1024;
  const std::vector<float> ones(count, 1);
  const auto start = std::chrono::steady_clock::now();
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  const std::chrono::duration<double, std::milli> opening =
      std::chrono::steady_clock::now() - start;
  auto x = gpu.upload(ones);
  auto y = gpu.upload(ones);
  gpu.launch<saxpy>(count, 2.0F, x, y);
  std::printf("%g %g\n", y.download().back(), opening.count());
  std::fflush(stdout);
}
