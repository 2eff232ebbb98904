// Finds where each of some rows starts, and how long they are in all.
#include <cstdio>
#include <functional>
#include <kiln/algorithms.hpp>
#include <kiln/kiln.hpp>

int main() {
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  const auto lengths = gpu.upload({3, 0, 5, 2});
  auto starts = gpu.allocate<int>(lengths.size());
  kiln::exclusive_scan(gpu, lengths, starts, 0, std::plus{});

  for (const int start : starts.download()) std::printf("%d ", start);
  std::printf("of %d\n", kiln::reduce(gpu, lengths, 0, std::plus{}));  // Prints: 0 3 3 8 of 10
  return 0;
}
