// Many threads count into a few bins.
#include <cstdio>
#include <kiln/kiln.hpp>

void count_digit(kiln::Index1D i, kiln::View<int> bins) { kiln::atomic::add(bins[i * i % 10], 1); }

int main() {
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  auto bins = gpu.allocate<int>(10);
  gpu.launch<count_digit>(1000, bins);
  std::printf("%d squares end in 6\n", bins.download()[6]);  // Prints: 200 squares end in 6
  return 0;
}
