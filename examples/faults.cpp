// Checked mode turns an index that is out of bounds into an exception.
#include <cstdio>
#include <kiln/kiln.hpp>

void shift(kiln::Index1D i, kiln::View<const int> in, kiln::View<int> out) { out[i] = in[i + 1]; }

int main() {
  kiln::Accelerator gpu = kiln::Context().create_accelerator({.checked = true});
  const auto in = gpu.upload({1, 2, 3});
  auto out = gpu.allocate<int>(3);
  try {
    gpu.launch<shift>(3, in, out);
    gpu.synchronize();
  } catch (const kiln::KernelFault& fault) {
    std::puts(fault.what());  // Prints: index 3
  }
  std::printf("thread 1 wrote %d\n", out.download()[1]);  // Prints: thread 1 wrote 3
  return 0;
}
