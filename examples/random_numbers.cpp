// Estimates pi by throwing darts. Each thread has a stream of its own, with no state in memory.
#include <cstdio>
#include <kiln/kiln.hpp>
#include <kiln/random.hpp>

constexpr int threads = 1024;
constexpr int darts = 1024;

void throw_darts(kiln::Index1D i, int seed, kiln::View<int> total) {
  kiln::Random random(seed, i);
  int hits = 0;
  for (int dart = 0; dart < darts; ++dart) {
    const float x = random.uniform();
    const float y = random.uniform();
    hits += x * x + y * y < 1 ? 1 : 0;
  }
  kiln::atomic::add(total[0], hits);
}

int main() {
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  auto total = gpu.allocate<int>(1);
  gpu.launch<throw_darts>(threads, 1, total);
  std::printf("pi is %.2f\n", 4.0 * total.download()[0] / threads / darts);  // Prints: pi is 3.14
  return 0;
}
