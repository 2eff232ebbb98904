// Waits with coroutines, which is the one way that works in every browser.
#include <cstdio>
#include <kiln/kiln.hpp>

kiln::Task<int> last_square(kiln::Accelerator& gpu, int count) {
  auto squares = gpu.allocate<int>(count);
  gpu.launch(count, [view = squares.view()](kiln::Index1D i) { view[i] = i * i; });
  co_return (co_await squares.download_async()).back();
}

kiln::Task<int> work() {
  const kiln::Context context = co_await kiln::Context::create_async();
  kiln::Accelerator gpu = co_await context.create_accelerator_async();
  kiln::Task<int> few = last_square(gpu, 4);
  kiln::Task<int> many = last_square(gpu, 101);  // Both are under way now.
  const int sum = co_await few + co_await many;
  std::printf("the sum is %d\n", sum);  // Prints: the sum is 10009
  co_return 0;
}

int main() { return kiln::run(work()); }
