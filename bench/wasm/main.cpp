// Times the wasm back end beside a plain loop in the same page.
#include <kiln/kiln.hpp>
#include <string>
#include <vector>

#include "../harness/program.hpp"
#include "../harness/table.hpp"
#include "../harness/timing.hpp"
#include "../workloads/mandelbrot.hpp"

namespace bench {
namespace {

constexpr int side = 1024;
constexpr int max_iterations = 1000;

void mandelbrot(kiln::Index1D i, int n, int limit, kiln::View<int> counts) {
  counts[i] = escape_count<float>(i, n, limit);
}

[[gnu::noinline]] void mandelbrot_loop(int n, int limit, std::vector<int>& counts) {
  for (int i = 0; i < n * n; ++i) counts[i] = escape_count<float>(i, n, limit);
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
    accelerator.launch<mandelbrot>(side * side, side, max_iterations, picture);
    accelerator.synchronize();
  };
  const volatile int n = side;  // The kernel does not know them either.
  const volatile int limit = max_iterations;
  const auto times = measure({{[&] { mandelbrot_loop(n, limit, counts); }},
                              {[&] { draw(one, on_one); }},
                              {[&] { draw(two, on_two); }}},
                             {.warm_ups = 2, .samples = 9});

  Table table(
      {"Mandelbrot, 1024 x 1024, 1000 iterations", "kiln (ms)", "Loop (ms)", "Ratio", "Results"});
  const auto add = [&](const char* title, Time time, const std::vector<int>& picture) {
    table.add(title, {time.total, times[0].total, Ratio{time.total / times[0].total},
                      Verdict{agree(picture, counts)}});
  };
  add("One worker", times[1], on_one.download());
  add("Two workers", times[2], on_two.download());
  return table.finish();
}

bool time_small_launches() {
  constexpr int extent = 256;
  kiln::Accelerator accelerator = open(2);
  Table table(
      {"A launch over " + std::to_string(extent) + " indices, and its wait", "ms", "Results"});
  for (const int kibibytes : {1, 1 << 20}) {
    auto values = accelerator.allocate<int>(kibibytes * 256);
    int done = 0;
    const Side side{[&] {
      accelerator.launch<increment>(extent, values);
      accelerator.synchronize();
      ++done;
    }};
    const Time time = measure({side}, {.calls = 200, .warm_ups = 2, .samples = 9}).front();
    const std::vector<int> found = accelerator.download(values.view().subview(0, extent));
    table.add(kibibytes == 1 ? "On a buffer of 1 KiB" : "On a buffer of 1 GiB",
              {time.total, Verdict{found == std::vector(extent, done)}});
  }
  return table.finish();
}

bool run() { return time_mandelbrot() && time_small_launches(); }

}  // namespace
}  // namespace bench

int main() { return bench::exit_status(bench::run); }
