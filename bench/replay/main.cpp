// Times a chain of small launches, issued and replayed, on the back end that KILN_BACKEND names.
// With BENCH_CUDA, the CUDA runtime's ways to do the same run beside them.

#include <algorithm>
#include <cstdio>
#include <kiln/kiln.hpp>
#include <kiln/recording.hpp>
#include <memory>
#include <thread>

#include "../harness/program.hpp"
#include "../harness/table.hpp"
#include "../harness/timing.hpp"
#include "ways.hpp"

namespace bench {
namespace {

constexpr int samples = 51;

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

/// Each sample's chain has a new scalar: 1, 2, 3 and so on.
Sampler sampler_of(const Way& way) {
  return [&way, a = 0.0F]() mutable {
    Time time{};
    // A new thread has no CUDA context current, like those of a program that uses only kiln.
    std::thread([&] { time = sample({[&] { way.start(++a); }, way.wait, way.wait}); }).join();
    return Figures{time.host, time.total};
  };
}

bool time_chains(const std::vector<Way>& ways) {
  constexpr Sampling sampling{.samples = samples};
  constexpr int chains = sampling.warm_ups + sampling.samples;
  constexpr int sum_of_scalars = chains * (chains + 1) / 2;
  const std::vector<float> expected(chain_elements, sum_of_scalars * chain_launches);

  std::vector<Sampler> samplers;
  std::ranges::transform(ways, std::back_inserter(samplers), sampler_of);
  const std::vector<Figures> times = alternate(samplers, sampling);
  Table table({std::to_string(chain_launches) + " launches", "On the host (ms)",
               "With the wait (ms)", "Results"});
  for (std::size_t index = 0; index < ways.size(); ++index) {
    table.add(ways[index].name,
              {times[index][0], times[index][1], Verdict{ways[index].result() == expected}});
  }
  return table.finish();
}

/// The two cases do not alternate, since one would empty the other's pool.
bool time_allocation(kiln::Accelerator& gpu) {
  Table table({"Allocating and freeing 64 KiB", "µs"});
  for (const bool empties_pool : {false, true}) {
    const auto allocate = [&] {
      static_cast<void>(gpu.allocate_for_overwrite<char>(1 << 16));
      if (empties_pool) gpu.trim_pool();
    };
    const Side side{allocate, [&] { gpu.synchronize(); }};
    const Time time = measure({side}, {.calls = 20, .samples = samples}).front();
    table.add(empties_pool ? "With an empty pool" : "From the pool", {time.host * 1000});
  }
  return table.finish();
}

bool run() {
  kiln::Accelerator gpu = kiln::Context().create_accelerator({.checked = false});
  std::puts(to_string(gpu.device()).c_str());
  const bool is_right = time_chains(ways_on(gpu));
  return time_allocation(gpu) && is_right;
}

}  // namespace
}  // namespace bench

int main() { return bench::exit_status(bench::run); }
