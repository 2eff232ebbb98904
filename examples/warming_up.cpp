// Compiles a kernel in the background, so that its first launch does not wait for that.
#include <cstdio>
#include <kiln/kiln.hpp>
#include <numeric>
#include <vector>

void square(kiln::Index1D i, kiln::View<int> values) { values[i] *= values[i]; }

kiln::Task<int> work() {
  const kiln::Context context = co_await kiln::Context::create_async();
  kiln::Accelerator gpu = co_await context.create_accelerator_async();
  auto values = gpu.allocate<int>(1000);
  const auto kernel = gpu.load<square>();
  kiln::Task<> compiled = kernel.warm_up(values.size(), values);

  std::vector<int> input(values.size());  // Meanwhile, the host makes the data.
  std::iota(input.begin(), input.end(), 0);
  values.upload(input);

  co_await compiled;
  kernel(values.size(), values);
  const std::vector<int> squares = co_await values.download_async();
  std::printf("12 squared is %d\n", squares[12]);  // Prints: 12 squared is 144
  co_return 0;
}

int main() { return kiln::run(work()); }
