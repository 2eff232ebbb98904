// Stores to places that only the kernel can work out, which on WebGL are logged and drawn as
// points.
#include <cstdint>

#include "../workload.hpp"

namespace bench {
namespace {

constexpr int count = 1 << 24;

std::uint32_t place_of(int i) { return i * 2'654'435'761U % count; }

void run(kiln::Accelerator& gpu) {
  auto words = gpu.allocate<int>(count);
  const auto is_right = [&] {
    const std::vector<int> found = words.download();
    int wrong = 0;
    for (int i = 0; i < count; ++i) wrong += found[place_of(i)] != i ? 1 : 0;
    return wrong == 0;
  };
  time_alone(
      gpu, "Scatter of " + power_of_two(count) + " words",
      {[&] { gpu.launch(count, [all = words.view()](int i) { all[place_of(i)] = i; }); }, is_right},
      /*launches_per_sample=*/1);
}

const Workload workload("scatter", run);

}  // namespace
}  // namespace bench
