// The driver's copy from one buffer to another, which shows what the memory can do.

#include "../workload.hpp"

namespace bench {
namespace {

void run(kiln::Accelerator& gpu) {
  constexpr int n = 1 << 28;
  const std::vector<float> values = random_floats(n, -1, 1);
  auto from = gpu.upload(values);
  auto to = gpu.allocate<float>(n);
  time_alone(gpu, "Copy of " + power_of_two(n) + " floats",
             {[&] { gpu.copy(from, to); }, [&] { return to.download() == values; }});
}

const Workload workload("copy", run);

}  // namespace
}  // namespace bench
