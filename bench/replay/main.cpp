// Times a chain of small launches, issued and replayed, on the back end that KILN_BACKEND names.
// With BENCH_CUDA, the CUDA runtime's ways to do the same run beside them.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <kiln/kiln.hpp>
#include <kiln/recording.hpp>
#include <memory>
#include <thread>

#include "ways.hpp"

namespace bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int warm_up_samples = 3;
constexpr int kept_samples = 51;

void saxpy(kiln::Index1D i, float a, kiln::View<const float> x, kiln::View<float> y) {
  y[i] = a * x[i] + y[i];
}

struct Chain {
  void issue(const auto& a) {
    for (int launch = 0; launch < chain_launches; ++launch) {
      gpu.launch<saxpy>(chain_elements, a, x, y);
    }
  }

  kiln::Accelerator& gpu;
  kiln::Buffer<float> x = gpu.upload(std::vector<float>(chain_elements, 1));
  kiln::Buffer<float> y = gpu.allocate<float>(chain_elements);
  kiln::Recording<float> recording{};
};

Way way(const char* name, kiln::Accelerator& gpu, void (*start)(Chain&, float)) {
  const auto chain = std::make_shared<Chain>(Chain{gpu});
  chain->recording = kiln::record(gpu, [&](kiln::Parameter<float> a) { chain->issue(a); });
  return {name, [=](float a) { start(*chain, a); }, [=] { chain->gpu.synchronize(); },
          [=] { return chain->y.download(); }};
}

std::vector<Way> ways_on(kiln::Accelerator& gpu) {
  std::vector<Way> ways{
      way("kiln, issued", gpu, [](Chain& chain, float a) { chain.issue(a); }),
      way("kiln, replayed", gpu, [](Chain& chain, float a) { chain.recording.replay(a); })};
#if defined(BENCH_CUDA)
  if (gpu.backend() == kiln::Backend::cuda)
    std::ranges::move(cuda_ways(), std::back_inserter(ways));
#endif
  return ways;
}

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

double median(std::vector<double>& samples) {
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

/// Returns whether every way gave the right result.
bool time_chains(const std::vector<Way>& ways) {
  std::vector<std::vector<double>> on_host(ways.size());
  std::vector<std::vector<double>> in_all(ways.size());
  float expected = 0;
  // The ways take turns, so that a drift in clock speed touches all alike.
  for (int round = -warm_up_samples; round < kept_samples; ++round) {
    const auto a = static_cast<float>(round);
    expected += a * chain_launches;
    for (std::size_t index = 0; index < ways.size(); ++index) {
      // A new thread has no CUDA context current, like those of a program that uses only kiln.
      std::thread([&] {
        ways[index].wait();
        const Clock::time_point start = Clock::now();
        ways[index].start(a);
        const double given = milliseconds_since(start);
        ways[index].wait();
        if (round < 0) return;
        in_all[index].push_back(milliseconds_since(start));
        on_host[index].push_back(given);
      }).join();
    }
  }
  std::printf(
      "| %d launches | On the host (ms) | With the wait (ms) | Results |\n|---|--:|--:|---|\n",
      chain_launches);
  bool all_right = true;
  for (std::size_t index = 0; index < ways.size(); ++index) {
    const bool is_right = ways[index].result() == std::vector<float>(chain_elements, expected);
    all_right &= is_right;
    std::printf("| %s | %.3f | %.3f | %s |\n", ways[index].name.c_str(), median(on_host[index]),
                median(in_all[index]), is_right ? "right" : "WRONG");
  }
  return all_right;
}

/// Microseconds to allocate a buffer of 64 KiB and free it.
double time_allocation(kiln::Accelerator& gpu, bool empties_pool) {
  constexpr int rounds = 20;
  std::vector<double> samples(kept_samples);
  for (double& sample : samples) {
    const Clock::time_point start = Clock::now();
    for (int round = 0; round < rounds; ++round) {
      static_cast<void>(gpu.allocate_for_overwrite<char>(1 << 16));
      if (empties_pool) gpu.trim_pool();
    }
    sample = milliseconds_since(start) * 1000 / rounds;
    gpu.synchronize();
  }
  return median(samples);
}

}  // namespace
}  // namespace bench

int main() {
  kiln::Accelerator gpu = kiln::Context().create_accelerator({.checked = false});
  std::printf("%s\n\n", to_string(gpu.device()).c_str());
  const bool all_right = bench::time_chains(bench::ways_on(gpu));
  const double pooled = bench::time_allocation(gpu, false);
  std::printf("\nTo allocate and free 64 KiB takes %.2f us, or %.2f with an empty pool.\n", pooled,
              bench::time_allocation(gpu, true));
  return all_right ? 0 : 1;
}
