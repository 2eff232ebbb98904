// Times kiln beside nvcc. The arguments name the workloads to run; with none, all run.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <map>
#include <stdexcept>
#include <string>

#include "workload.hpp"

namespace bench {
namespace {

constexpr int warm_up_samples = 3;
constexpr int kept_samples = 21;

bool all_right = true;

std::map<std::string, void (*)(kiln::Accelerator&)>& workloads() {
  static std::map<std::string, void (*)(kiln::Accelerator&)> by_name;
  return by_name;
}

/// Milliseconds for each launch, by the host's clock.
double sample(const Side& side, const std::function<void()>& wait, Method method) {
  const auto start = std::chrono::steady_clock::now();
  for (int launch = 0; launch < method.launches_per_sample; ++launch) side.launch();
  if (method.waits) wait();
  const std::chrono::duration<double, std::milli> elapsed =
      std::chrono::steady_clock::now() - start;
  wait();
  return elapsed.count() / method.launches_per_sample;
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

void run(const std::vector<std::string>& names) {
  kiln::Accelerator gpu =
      kiln::Context().create_accelerator(kiln::Backend::cuda, {.checked = false});
  std::printf("%s\nPeer: %s\n\n", to_string(gpu.device()).c_str(), peer::compiler().c_str());
  std::printf("| Workload | kiln (ms) | nvcc (ms) | Ratio | Results |\n|---|--:|--:|--:|---|\n");
  for (const std::string& name : names) {
    workloads()[name](gpu);
    std::fflush(stdout);
  }
}

}  // namespace

Workload::Workload(const char* name, void (*run)(kiln::Accelerator&)) noexcept {
  workloads()[name] = run;
}

void compare(kiln::Accelerator& gpu, const char* title, const Side& ours, const Side& nvcc,
             Method method) {
  std::string verdict = passes_check(ours) ? "" : "kiln is WRONG ";
  if (!passes_check(nvcc)) verdict += "nvcc is WRONG";

  // The sides take turns, so that a drift in clock speed touches both alike.
  std::vector<double> our_times;
  std::vector<double> nvcc_times;
  for (int round = -warm_up_samples; round < kept_samples; ++round) {
    const double our_time = sample(ours, [&] { gpu.synchronize(); }, method);
    const double nvcc_time = sample(nvcc, peer::synchronize, method);
    if (round < 0) continue;
    our_times.push_back(our_time);
    nvcc_times.push_back(nvcc_time);
  }
  const double our_median = median(our_times);
  const double nvcc_median = median(nvcc_times);
  std::printf("| %s | %.4f | %.4f | %.2f | %s |\n", title, our_median, nvcc_median,
              our_median / nvcc_median, verdict.empty() ? "right" : verdict.c_str());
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
