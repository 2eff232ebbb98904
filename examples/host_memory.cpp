// On the CPU, a kernel works on the program's own memory, with no copy.
#include <cstdio>
#include <kiln/host.hpp>
#include <kiln/kiln.hpp>
#include <vector>

int main() {
  kiln::Accelerator cpu = kiln::Context().create_accelerator(kiln::Backend::cpu);
  std::vector<int> values{1, 2, 3};
  auto borrowed = kiln::host::borrow_buffer(cpu, values.data(), values.size());
  cpu.launch(borrowed.size(), [view = borrowed.view()](kiln::Index1D i) { view[i] *= 10; });
  cpu.synchronize();
  std::printf("the last is %d\n", values.back());  // Prints: the last is 30
  return 0;
}
