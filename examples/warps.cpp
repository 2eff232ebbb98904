// Each warp votes, so that one atomic serves all its threads.
#include <bit>
#include <cstdio>
#include <kiln/kiln.hpp>

void count_multiples(int factor, kiln::View<int> count) {
  const auto votes = kiln::warp::ballot(kiln::grid::global_index().x % factor == 0);
  if (kiln::warp::lane() == 0) kiln::atomic::add(count[0], std::popcount(votes));
}

int main() {
  const auto needs = kiln::Requirements::of<count_multiples>();
  kiln::Accelerator gpu = kiln::Context().create_accelerator(needs);
  auto count = gpu.allocate<int>(1);
  gpu.launch<count_multiples>(kiln::Groups{.count = 8, .size = 128}, 3, count);
  std::printf("%d multiples\n", count.download()[0]);  // Prints: 342 multiples
  return 0;
}
