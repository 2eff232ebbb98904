// Calls a helper from another file, and has a kernel whose name is also in twin.cpp.
#include <iostream>
#include <kiln/kiln.hpp>

int helper(int n);
int from_twin(kiln::Accelerator& gpu);

static int compute(kiln::Accelerator& gpu) {
  auto result = gpu.allocate<int>(4);
  gpu.launch(4, [out = result.view()](int i) { out[i] = helper(i); });
  return result.download()[3];
}

int main() try {
  kiln::Context context;
  kiln::Accelerator gpu = context.create_accelerator();
  const int own = compute(gpu);
  const int twin = from_twin(gpu);
  std::cout << gpu.backend() << ' ' << own << ' ' << twin << '\n';
} catch (const kiln::Error& error) {
  std::cout << error.what() << '\n';
  return 1;
}
