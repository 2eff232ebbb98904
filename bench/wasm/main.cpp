// Times the wasm back end beside a plain loop in the same page, and prints Markdown tables.
#include <cstdio>
#include <kiln/kiln.hpp>
#include <vector>

#include "../turns.hpp"
#include "../workloads/mandelbrot.hpp"

namespace {

constexpr int side = 1024;
constexpr int most_rounds = 1000;

void mandelbrot(kiln::Index1D i, int n, int limit, kiln::View<int> counts) {
  counts[i] = bench::escape_count<float>(i, n, limit);
}

[[gnu::noinline]] void mandelbrot_loop(int n, int limit, std::vector<int>& counts) {
  for (int i = 0; i < n * n; ++i) counts[i] = bench::escape_count<float>(i, n, limit);
}

void increment(kiln::Index1D i, kiln::View<int> values) { ++values[i]; }

kiln::Accelerator open(int workers) {
  return kiln::Context({.wasm_workers = workers}).create_accelerator(kiln::Backend::wasm);
}

/// Orbits near the set's edge are chaotic, so a fused multiply and add changes a few pixels.
bool agree(const std::vector<int>& ours, const std::vector<int>& theirs) {
  std::size_t different = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) different += ours[i] != theirs[i] ? 1 : 0;
  return different < ours.size() / 200;
}

bool time_mandelbrot() {
  kiln::Accelerator one = open(1);
  kiln::Accelerator two = open(2);
  std::vector<int> counts(std::size_t{side} * side, -1);
  auto on_one = one.upload(counts);
  auto on_two = two.upload(counts);
  const auto draw = [](kiln::Accelerator& accelerator, kiln::View<int> picture) {
    accelerator.launch<mandelbrot>(side * side, side, most_rounds, picture);
    accelerator.synchronize();
  };
  const volatile int n = side;  // The kernel does not know them either.
  const volatile int limit = most_rounds;
  const auto times = bench::milliseconds({[&] { mandelbrot_loop(n, limit, counts); },
                                          [&] { draw(one, on_one); }, [&] { draw(two, on_two); }});

  std::printf("| Mandelbrot, %d x %d, %d rounds | ms | Speed over the row above |\n|---|--:|--:|\n",
              side, side, most_rounds);
  std::printf("| A loop, by `em++ -O3 -msimd128` | %.1f | |\n", times[0]);
  std::printf("| kiln on one worker | %.1f | %.2f |\n", times[1], times[0] / times[1]);
  std::printf("| kiln on two workers | %.1f | %.2f |\n\n", times[2], times[1] / times[2]);
  return agree(on_one.download(), counts) && agree(on_two.download(), counts);
}

bool time_small_launches() {
  constexpr int extent = 256;
  constexpr int launches = 200;
  kiln::Accelerator accelerator = open(2);
  std::printf("| A launch over %d indices, and its wait | ms |\n|---|--:|\n", extent);
  bool is_right = true;
  for (const int kibibytes : {1, 1 << 20}) {
    auto values = accelerator.allocate<int>(kibibytes * 256);
    int done = 0;
    const auto times = bench::milliseconds({[&] {
      for (int launch = 0; launch < launches; ++launch, ++done) {
        accelerator.launch<increment>(extent, values);
        accelerator.synchronize();
      }
    }});
    std::printf("| On a buffer of 1 %s | %.3f |\n", kibibytes == 1 ? "KiB" : "GiB",
                times[0] / launches);
    is_right &= accelerator.download(values.view().subview(0, extent)) == std::vector(extent, done);
  }
  return is_right;
}

}  // namespace

int main() {
  if (time_mandelbrot() && time_small_launches()) return 0;
  std::fputs("a result is wrong\n", stderr);
  return 1;
}
