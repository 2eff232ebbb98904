// Ends or forks at an awkward time, in the way that its argument names.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <kiln/kiln.hpp>
#include <optional>
#include <string_view>
#include <thread>
#include <vector>

namespace {

void fill(kiln::Index1D i, kiln::View<int> values, int value) {
  if (value < 0) std::abort();
  values[i] = value;
}

void print_outcome(kiln::Accelerator& gpu, int value) {
  try {
    auto values = gpu.allocate<int>(1 << 18);
    gpu.launch<fill>(values.size(), values, value);
    std::printf("%d\n", values.download().back());
  } catch (const kiln::DeviceError& error) {
    std::printf("refused: %s\n", error.what());
  }
  std::fflush(stdout);
}

struct Global {
  std::optional<kiln::Accelerator> gpu;
  bool launches_last = false;

  ~Global() {
    if (!gpu || !launches_last) return;
    gpu->synchronize();
    print_outcome(*gpu, 3);
  }
} global;

int fork_and_go_on(kiln::Accelerator& gpu) {
  auto kept = gpu.allocate<int>(4);
  const kiln::Event event = gpu.record_event();
  print_outcome(gpu, 1);
  gpu.load<fill>().warm_up(4, kept, 0);
  if (fork() == 0) {
    alarm(60);
    print_outcome(gpu, 2);
    unsetenv("KILN_BACKEND");
    kiln::Accelerator best = kiln::Context().create_accelerator();
    print_outcome(best, 3);
    return 0;
  }
  int status = 1;
  wait(&status);
  print_outcome(gpu, 4);
  return status == 0 ? 0 : 1;
}

int fill_memory(kiln::Accelerator& gpu) {
  print_outcome(gpu, 1);
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlimit limit{pages * getpagesize() + (450 << 20), RLIM_INFINITY};
  setrlimit(RLIMIT_AS, &limit);
  try {
    for (std::vector<kiln::Buffer<int>> all; all.size() < 20; gpu.synchronize()) {
      gpu.launch<fill>(8, all.emplace_back(gpu.allocate_for_overwrite<int>(25 << 20)), 1);
    }
  } catch (const kiln::OutOfMemory&) {
    std::puts("full");
  }
  print_outcome(gpu, 2);
  return 0;
}

}  // namespace

int main(int /*count*/, char** arguments) {
  const std::string_view way = arguments[1];
  const auto queue_work = [&] {
    kiln::Accelerator& gpu = global.gpu.emplace(kiln::Context().create_accelerator());
    auto values = gpu.allocate<int>(100);
    gpu.launch<fill>(100, values, way == "fault" ? -1 : 1);
  };
  way == "thread" ? std::thread(queue_work).join() : queue_work();
  global.launches_last = way == "destructor";
  if (way == "fork") return fork_and_go_on(*global.gpu);
  if (way == "memory") return fill_memory(*global.gpu);
}
