// Shows whether memory stays flat over a million launches from 8 threads, each on a buffer that is
// allocated for it. Nothing waits for the device until the end.

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <barrier>
#include <cstdio>
#include <fstream>
#include <kiln/cuda.hpp>
#include <kiln/kiln.hpp>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "../harness/program.hpp"
#include "../harness/table.hpp"
#include "../harness/timing.hpp"

namespace bench {
namespace {

constexpr int thread_count = 8;
constexpr int stages = 10;
constexpr int launches_per_stage = 1'000'000 / thread_count / stages;
constexpr int least_elements = 64;
constexpr double mebibyte = 1 << 20;

void count(kiln::Index1D i, kiln::View<int> scratch, kiln::View<int> counts) {
  counts[i] += ++scratch[i] > 0 ? 1 : 0;
}

void count_over(kiln::Index1D i, kiln::View<int> scratch, kiln::View<int> counts) {
  scratch[i] = ++counts[i];
}

double resident_bytes() {
  double all_pages = 0;
  double pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

/// Only CUDA tells.
double device_bytes(kiln::Accelerator& gpu) {
  if (gpu.backend() != kiln::Backend::cuda) return 0;
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  const auto enter = reinterpret_cast<int (*)(void*)>(dlsym(driver, "cuCtxSetCurrent"));
  const auto measure =
      reinterpret_cast<int (*)(std::size_t*, std::size_t*)>(dlsym(driver, "cuMemGetInfo_v2"));
  std::size_t free = 0;
  std::size_t total = 0;
  enter(kiln::cuda::native_context(gpu));
  measure(&free, &total);
  return static_cast<double>(total - free);
}

/// Threads differ in which queue allocates and which launches: the shared one, or their own.
bool work(kiln::Accelerator& gpu, int thread, auto& stage_end) {
  kiln::Stream own = gpu.create_stream();
  kiln::Queue& allocating = (thread & 1) != 0 ? static_cast<kiln::Queue&>(own) : gpu;
  kiln::Queue& launching = (thread & 2) != 0 ? static_cast<kiln::Queue&>(own) : gpu;
  auto counts = launching.allocate<int>(least_elements);
  std::minstd_rand random(thread + 1);
  for (int stage = 0; stage < stages; ++stage) {
    for (int launch = 0; launch < launches_per_stage; ++launch) {
      const auto size = least_elements + random() % (least_elements << random() % 9);
      if (launch % 8 == 0) {
        auto zeros = allocating.allocate<int>(size);
        launching.launch<count>(least_elements, zeros, counts);
      } else {
        auto scratch = allocating.allocate_for_overwrite<int>(size);
        launching.launch<count_over>(least_elements, scratch, counts);
      }
    }
    stage_end.arrive_and_wait();
  }
  return counts.download() == std::vector<int>(least_elements, stages * launches_per_stage);
}

bool run() {
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  std::puts(to_string(gpu.device()).c_str());
  Table table({"Launches", "Seconds", "Process (MiB)", "Pool (MiB)", "CUDA device (MiB)"});
  const Stopwatch watch;
  int launches = 0;
  std::barrier stage_end(thread_count, [&]() noexcept {
    launches += thread_count * launches_per_stage;
    table.add(std::to_string(launches),
              {watch.milliseconds() / 1000, resident_bytes() / mebibyte,
               static_cast<double>(gpu.pooled_bytes()) / mebibyte, device_bytes(gpu) / mebibyte});
  });

  std::atomic<bool> all_right = true;
  std::vector<std::jthread> threads(thread_count);
  for (int thread = 0; thread < thread_count; ++thread) {
    threads[thread] = std::jthread([&, thread] {
      if (!work(gpu, thread, stage_end)) all_right = false;
    });
  }
  threads.clear();
  std::printf("\nThe results are %s.\n", all_right ? "right" : "WRONG");
  return all_right;
}

}  // namespace
}  // namespace bench

int main() { return bench::exit_status(bench::run); }
