// Prints from a kernel.
#include <cmath>
#include <cstdio>
#include <kiln/kiln.hpp>

void report(kiln::Index1D i) {
  if (i == 2) std::printf("thread %d has %.3f\n", i, std::sqrt(static_cast<float>(i)));
}

int main() {
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  gpu.launch<report>(1000);
  gpu.synchronize();  // Prints: thread 2 has 1.414
  return 0;
}
