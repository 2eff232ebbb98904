// A whole program, as far as its first result. with_cuda.cu is the same, built ahead of time.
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
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  auto x = gpu.upload(ones);
  auto y = gpu.upload(ones);
  gpu.launch<saxpy>(count, 2.0F, x, y);
  std::printf("%g\n", y.download().back());
  std::fflush(stdout);
}
