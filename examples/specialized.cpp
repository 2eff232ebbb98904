// Compiles a kernel for one value of an argument, so that its loop unrolls.
#include <cstdio>
#include <kiln/kiln.hpp>

void sum_window(kiln::Index1D i, kiln::View<const int> in, kiln::View<int> out,
                kiln::Specialized<int> taps) {
  int sum = 0;
  for (int tap = 0; tap < taps; ++tap) sum += in[i + tap];
  out[i] = sum;
}

int main() {
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  const auto in = gpu.upload({1, 2, 3, 4, 5, 6});
  auto out = gpu.allocate<int>(4);
  auto kernel = gpu.load<sum_window>();
  kernel(out.size(), in, out, 3);

  std::puts(kernel.source().c_str());
  std::printf("the last sum is %d\n", out.download().back());  // Prints: the last sum is 15
  return 0;
}
