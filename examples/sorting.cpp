// Ranks scores, by sorting their indices along with them.
#include <cstdio>
#include <kiln/algorithms.hpp>
#include <kiln/kiln.hpp>

int main() {
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  auto scores = gpu.upload({7.5F, 9.0F, -1.0F, 8.25F});
  auto players = gpu.allocate<int>(scores.size());
  kiln::sequence(gpu, players, 0, 1);
  kiln::sort_by_key(gpu, scores, players, kiln::Order::descending);

  for (const int player : players.download()) std::printf("%d ", player);
  std::puts("");  // Prints: 1 3 0 2
  return 0;
}
