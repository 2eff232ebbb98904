// Inputs with more elements than 32 bits can count.
#include <cstdint>
#include <kiln/algorithms.hpp>
#include <vector>

#include "support/backends.hpp"

namespace kiln {
namespace {

using ::testing::ElementsAre;

using LargeInputs = testing::OnEachBackend;
KILN_ON_EACH_BACKEND(LargeInputs);

TEST_P(LargeInputs, AreScannedCountedAndSorted) {
  const DeviceProperties& device = gpu.device().properties();
  if (device.kind != DeviceKind::gpu || device.memory_bytes < std::int64_t{20} << 30) {
    GTEST_SKIP() << "it takes a GPU with buffers of over 4 GiB";
  }
  constexpr std::int64_t each = 1 << 24;
  auto bytes = gpu.allocate_for_overwrite<std::uint8_t>(256 * each + 2);
  const auto around = [&](std::int64_t index) {
    return gpu.download(bytes.view().subview(index - 1, 3));
  };

  fill(gpu, bytes, 1);
  inclusive_scan(gpu, bytes, bytes);
  EXPECT_THAT(around(256 * each), ElementsAre(0, 1, 2));

  auto bins = gpu.allocate<std::int64_t>(256);
  histogram(gpu, bytes, bins);
  std::vector<std::int64_t> counts(256, each);
  counts[1] = counts[2] = each + 1;
  EXPECT_EQ(bins.download(), counts);

  sort(gpu, bytes, Order::descending);
  EXPECT_THAT(around(128 * each), ElementsAre(128, 127, 127));
  EXPECT_THAT(around(255 * each + 2), ElementsAre(1, 0, 0));
  EXPECT_THAT(around(256 * each), ElementsAre(0, 0, 0));
}

}  // namespace
}  // namespace kiln
