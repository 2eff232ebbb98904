// Built twice, with different values of STEP, for loader.cpp.
#include <kiln/kiln.hpp>

extern "C" [[gnu::visibility("default")]] void add(kiln::Accelerator& gpu, kiln::View<int> sum) {
  gpu.launch(1, [sum](int i) { sum[i] += STEP; });
}

extern "C" [[gnu::visibility("default")]] int alone() {
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  auto sum = gpu.allocate<int>(1 << 18);  // Enough to start the pool of threads.
  for (int round = 0; round < 4; ++round) {
    gpu.launch(sum.size(), [sum = sum.view()](int i) { sum[i] = STEP; });
  }
  return sum.download().front();
}
