#include <algorithm>
#include <cstdint>

#include "os/machine.hpp"
#include "support/backends.hpp"

namespace kiln::testing {
namespace {

using LargeLaunches = OnEachBackend;
KILN_ON_EACH_BACKEND(LargeLaunches);

constexpr std::uint8_t mark_of(std::int64_t index) {
  return static_cast<std::uint8_t>(1 + (index & 63) + (index >> 25));
}

TEST_P(LargeLaunches, ReachPastTwoToThe31) {
  constexpr std::int64_t boundary = std::int64_t{1} << 31;
  constexpr std::int64_t count = boundary + 1000;
  const DeviceProperties& device = gpu.device().properties();
  if (device.kind == DeviceKind::debug || device.kind == DeviceKind::software ||
      GetParam() == Backend::opencl) {
    GTEST_SKIP() << "this back end is too slow, or may refuse so large a buffer";
  }
  const std::int64_t room = device.kind == DeviceKind::gpu
                                ? device.memory_bytes
                                : std::min(device.memory_bytes, os::available_host_memory_bytes());
  if (room < 2 * count) GTEST_SKIP() << "only " << room << " bytes of memory are free";

  auto bytes = gpu.allocate_for_overwrite<std::uint8_t>(count);
  gpu.launch(count, [](LongIndex1D i, View<std::uint8_t> out) { out[i] = mark_of(i); }, bytes);
  for (const std::int64_t start : {std::int64_t{0}, boundary - 100, count - 200}) {
    const auto found = gpu.download(bytes.view().subview(start, 200));
    for (std::int64_t i = 0; i < 200; ++i) ASSERT_EQ(found[i], mark_of(start + i)) << start + i;
  }

  auto wrong = gpu.allocate<int>(1);
  constexpr int group_size = 256;
  const auto check = [](View<const std::uint8_t> in, View<int> out) {
    const std::int64_t i = grid::global_linear_index();
    if (i < in.size() && in[i] != mark_of(i)) out[0] = 1;
  };
  gpu.launch(Groups{.count = count / group_size + 1, .size = group_size}, check, bytes, wrong);
  EXPECT_EQ(wrong.download()[0], 0);
}

}  // namespace
}  // namespace kiln::testing
