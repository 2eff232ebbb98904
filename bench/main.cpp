// Times kiln beside a peer, and with BENCH_SHADERS beside hand-written shaders too. The arguments
// name the workloads to run; with none, all run.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>

#include "workload.hpp"

namespace bench {
namespace {

constexpr int warm_up_samples = 3;
constexpr int kept_samples = 21;

#if defined(BENCH_SHADERS)
constexpr const ShaderPeer* shaders = &shader_peer;
#else
constexpr const ShaderPeer* shaders = nullptr;
#endif

/// Beside nvcc, KILN_BACKEND may name another way to reach the GPU.
kiln::Accelerator open_accelerator() {
  const kiln::AcceleratorOptions options{.checked = false};
  const kiln::Context context;
  if (shaders != nullptr) return context.create_accelerator(shaders->backend, options);
  if (peer::is_on_host()) return context.create_accelerator(kiln::Backend::cpu, options);
  if (std::getenv("KILN_BACKEND") != nullptr) return context.create_accelerator(options);
  return context.create_accelerator(kiln::Backend::cuda, options);
}

struct Entrant {
  std::string name;
  Side side;
  std::function<void()> wait;
  std::vector<double> times{};
};

bool all_right = true;

/// How many times as fast as its peer each kernel of the suite was.
std::vector<std::pair<double, std::string>> speeds;

std::map<std::string, void (*)(kiln::Accelerator&)>& workloads() {
  static std::map<std::string, void (*)(kiln::Accelerator&)> by_name;
  return by_name;
}

/// Milliseconds for each launch, by the host's clock.
double sample(const Side& side, const std::function<void()>& wait, Method method) {
  // The other side's threads poll for a while before they give up their cores.
  if (peer::is_on_host()) std::this_thread::sleep_for(std::chrono::milliseconds(15));
  const auto start = std::chrono::steady_clock::now();
  for (int launch = 0; launch < method.launches_per_sample; ++launch) side.launch();
  if (method.waits) wait();
  const std::chrono::duration<double, std::milli> elapsed =
      std::chrono::steady_clock::now() - start;
  wait();
  return elapsed.count() / method.launches_per_sample;
}

/// Fewer than on a GPU, where one launch takes long.
int launches_for_host(const Side& side, Method method) {
  constexpr double milliseconds_per_sample = 25;
  const double each = sample(side, peer::synchronize, {.launches_per_sample = 1});
  return static_cast<int>(
      std::clamp<double>(milliseconds_per_sample / each, 1, method.launches_per_sample));
}

double median(std::vector<double>& samples) {
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

bool passes_check(const Side& side) {
  side.launch();
  const bool right = side.check();
  all_right &= right;
  return right;
}

std::vector<std::string> chosen_workloads(std::vector<std::string> names) {
  std::vector<std::string> all;
  std::string list;
  for (const auto& [name, run] : workloads()) list += " " + all.emplace_back(name);
  const auto unknown = std::ranges::find_if(
      names, [](const std::string& name) { return !workloads().contains(name); });
  if (unknown != names.end()) {
    throw std::runtime_error("there is no workload '" + *unknown + "'; choose from" + list);
  }
  return names.empty() ? all : names;
}

/// scripts/bench-chart draws this list.
void print_summary() {
  if (shaders != nullptr || speeds.size() < 2) return;
  std::ranges::sort(speeds, std::greater{});
  std::printf("\nTimes as fast as %s:\n\n", peer::name().c_str());
  double sum_of_logs = 0;
  for (const auto& [speed, name] : speeds) {
    std::printf("- %s: %.2f\n", name.c_str(), speed);
    sum_of_logs += std::log(speed);
  }
  std::printf("- Geometric mean: %.2f\n",
              std::exp(sum_of_logs / static_cast<double>(speeds.size())));
}

void run(const std::vector<std::string>& names) {
  kiln::Accelerator gpu = open_accelerator();
  std::printf("%s\nPeer: %s\n\n", to_string(gpu.device()).c_str(), peer::compiler().c_str());
  const std::string shader_columns =
      shaders != nullptr ? std::string(" ") + shaders->language + " (ms) | Ratio |" : "";
  std::printf("| Workload | kiln (ms) |%s %s (ms) | Ratio | Results |\n|---|--:|%s--:|--:|---|\n",
              shader_columns.c_str(), peer::name().c_str(), shaders != nullptr ? "--:|--:|" : "");
  for (const std::string& name : names) {
    workloads()[name](gpu);
    std::fflush(stdout);
  }
  print_summary();
}

}  // namespace

Workload::Workload(const char* name, void (*run)(kiln::Accelerator&)) noexcept {
  workloads()[name] = run;
}

void compare(kiln::Accelerator& gpu, const std::string& title, const Side& ours, const Side& theirs,
             Method method, [[maybe_unused]] const Shader& written) {
  std::vector<Entrant> entrants{{"kiln", ours, [&] { gpu.synchronize(); }}};
#if defined(BENCH_SHADERS)
  ShaderRun shader(gpu, written);
  entrants.push_back({shaders->language,
                      {[&] { shader.launch(); }, [&] { return shader.check(); }},
                      [&] { shader.wait(); }});
#endif
  entrants.push_back({peer::name(), theirs, peer::synchronize});

  std::string verdict;
  for (const Entrant& entrant : entrants) {
    if (!passes_check(entrant.side)) verdict += entrant.name + " is WRONG ";
  }
  if (peer::is_on_host() && method.waits) {
    method.launches_per_sample = launches_for_host(theirs, method);
  }
  // The sides take turns, so that a drift in clock speed touches all alike.
  for (int round = -warm_up_samples; round < kept_samples; ++round) {
    for (Entrant& entrant : entrants) {
      // The GPU takes a while to turn from CUDA's work to another API's.
      if (!peer::is_on_host() && gpu.backend() != kiln::Backend::cuda)
        sample(entrant.side, entrant.wait, {1});
      const double time = sample(entrant.side, entrant.wait, method);
      if (round >= 0) entrant.times.push_back(time);
    }
  }
  const double our_median = median(entrants.front().times);
  std::printf("| %s | %.4f |", title.c_str(), our_median);
  for (Entrant& peer : std::span(entrants).subspan(1)) {
    std::printf(" %.4f | %.2f |", median(peer.times), our_median / median(peer.times));
  }
  std::printf(" %s |\n", verdict.empty() ? "right" : verdict.c_str());
  if (method.is_in_suite) {
    speeds.emplace_back(median(entrants.back().times) / our_median,
                        title.substr(0, title.find(',')));
  }
}

void time_alone(kiln::Accelerator& gpu, const std::string& title, const Side& ours, Method method) {
  const bool is_right = passes_check(ours);
  std::vector<double> times(kept_samples);
  for (double& time : times) time = sample(ours, [&] { gpu.synchronize(); }, method);
  report((is_right ? title : title + ", which is WRONG").c_str(), times);
}

void report(const char* title, std::vector<double> samples) {
  std::printf("| %s | %.4f | | | |\n", title, median(samples));
}

}  // namespace bench

int main(int argc, char** argv) {
  try {
    bench::run(bench::chosen_workloads({argv + 1, argv + argc}));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
    return 2;
  }
  return bench::all_right ? 0 : 1;
}
