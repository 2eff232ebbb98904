// Folds of segments, of rows and of runs of equal keys.
#include <functional>
#include <kiln/recording.hpp>
#include <vector>

#include "conformance/algorithms/segment_properties.hpp"
#include "support/slow_tests.hpp"

namespace kiln::testing {
namespace {

using ::testing::ElementsAre;

using Segments = OnEachBackend;
KILN_ON_EACH_BACKEND(Segments);

TEST_P(Segments, AreFoldedInOrderWhateverTheirLengths) {
  Sizes sizes = some_sizes(gpu);
  sizes.push_back(0);
  for (const int size : sizes) {
    for (const auto& offsets : all_offsets(size)) {
      expect_reduce_segments(gpu, random_elements<Affine>(size), offsets, Affine(3, 4),
                             std::multiplies{});
    }
  }
}

TEST_P(Segments, TakeElementsOfAnySize) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  for (const auto& offsets : all_offsets(1500)) {
    expect_reduce_segments(gpu, random_elements<ThreeBytes>(1500), offsets, ThreeBytes(1, 2, 3),
                           std::multiplies{});
    const auto large = random_elements<HundredBytes>(1500);
    expect_reduce_segments(gpu, large, offsets, large[7], std::multiplies{});
  }
}

TEST_P(Segments, AreScannedInOrder) {
  for (const int size : {0, 35, some_sizes(gpu).back()}) {
    for (const auto& offsets : all_offsets(size)) {
      expect_scan_segments(gpu, random_elements<Affine>(size), offsets, Affine(3, 4),
                           std::multiplies{});
    }
  }
}

TEST_P(Segments, MayOverwriteTheirOffsetsAndBeRecorded) {
  auto values = gpu.upload({1, 2, 3, 4, 5});
  auto offsets = gpu.upload({0, 2, 2, 5});
  Recording<> sums =
      record(gpu, [&] { reduce_segments(gpu, values, offsets, offsets.view().subview(1), 10); });
  sums.replay();
  EXPECT_THAT(offsets.download(), ElementsAre(0, 13, 10, 22));
  gpu.copy(std::vector{1, 1, 4, 5}, offsets);
  sums.replay();
  EXPECT_THAT(offsets.download(), ElementsAre(1, 10, 19, 15));
}

TEST_P(Segments, TakeTheCallersScratch) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  constexpr int size = 70'000;
  auto keys = gpu.allocate<int>(size);
  auto values = gpu.upload(std::vector(size, 1));
  auto count = gpu.allocate<int>(1);
  const auto offsets = gpu.upload({0, 2, size});
  const auto steps = [&](Workspace on) {
    inclusive_scan_segments(on, values, offsets, keys);
    partition_into(on, keys, keys, count, IsBelow{2});
    reduce_by_key_into(on, keys, values, keys, values, count);
  };
  auto scratch = gpu.allocate<std::byte>(scratch_bytes(gpu, steps));
  steps({gpu, scratch});
  EXPECT_THAT(count.download(), ElementsAre(size - 2));
  EXPECT_THAT(gpu.download(values.view().subview(0, 3)), ElementsAre(2, 2, 1));
}

TEST_P(Segments, ReportBadOffsets) {
  constexpr int size = 5003;
  Guarded<int> data(gpu, std::vector(size, 1), aligned_offset);
  const auto expect_fault = [&](const std::vector<int>& bad, const char* message) {
    const auto offsets = gpu.upload(bad);
    Guarded<int> sums(gpu, std::vector<int>(bad.size() - 1), aligned_offset);
    reduce_segments(gpu, data.view(), offsets, sums.view());
    EXPECT_THAT([&] { gpu.synchronize(); }, throws<KernelFault>(message));
    inclusive_scan_segments(gpu, data.view(), offsets, data.view());
    EXPECT_THAT([&] { gpu.synchronize(); }, throws<KernelFault>(message));
    // Which leaves the guards to check.
    EXPECT_TRUE(sums.holds(gpu.download(sums.view())));
    EXPECT_TRUE(data.holds(gpu.download(data.view())));
  };
  expect_fault({0, 4000, 30, size}, "go down, from 4000 to 30");
  expect_fault({-1, 5}, "offset -1 is outside an input of 5003");
  expect_fault({0, 7, size + 1}, "offset 5004 is outside");
  expect_fault(random_elements<int>(20'000), "offset");

  auto sums = gpu.allocate<int>(2);
  EXPECT_THAT([&] { reduce_segments(gpu, data.view(), View<int>(), sums); },
              throws<InvalidArgument>("no offsets"));
  EXPECT_THAT([&] { reduce_segments(gpu, data.view(), gpu.upload({0, 1}), sums); },
              throws<InvalidArgument>("1 segments", "2 elements"));
}

TEST_P(Segments, AreTheRowsOrColumnsOfATable) {
  std::vector<Index2D> extents{{0, 3}, {1, 70}, {300, 6}, {3, 1700}};
  // More columns than a launch has groups for on its second axis.
  if (gpu.device().properties().kind == DeviceKind::gpu) extents.emplace_back(2'200'000, 2);
  for (const Index2D extent : extents) {
    const auto maps = random_elements<Affine>(static_cast<int>(extent.size()));
    auto table = gpu.upload(maps, extent);
    const Affine initial(3, 4);
    std::vector<Affine> rows(extent.y, initial);
    std::vector<Affine> columns(extent.x, initial);
    std::vector<Affine> before;
    for (int at = 0; at < extent.size(); ++at) {
      before.push_back(rows[at / extent.x]);
      rows[at / extent.x] = rows[at / extent.x] * maps[at];
      columns[at % extent.x] = columns[at % extent.x] * maps[at];
    }
    Guarded<Affine> across(gpu, std::vector(extent.y, Affine(0, 0)), aligned_offset);
    reduce_rows(gpu, table, across.view(), initial, std::multiplies{});
    EXPECT_TRUE(across.holds(rows));
    Guarded<Affine> down(gpu, std::vector(extent.x, Affine(0, 0)), aligned_offset);
    reduce_rows(gpu, table.view().transposed(), down.view(), initial, std::multiplies{});
    EXPECT_TRUE(down.holds(columns));
    exclusive_scan_rows(gpu, table, table, initial, std::multiplies{});
    EXPECT_TRUE(same_bytes(table.download(), before));
  }
}

TEST_P(Segments, MakeATableOfSummedAreas) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  auto table = gpu.upload(std::vector(12, 1), Index2D{4, 3});
  inclusive_scan_rows(gpu, table, table);
  inclusive_scan_rows(gpu, table.view().transposed(), table.view().transposed());
  EXPECT_THAT(table.download(), ElementsAre(1, 2, 3, 4, 2, 4, 6, 8, 3, 6, 9, 12));
  reduce_rows(gpu, table.view().transposed(), table.view().row(1));
  EXPECT_THAT(table.download(), ElementsAre(1, 2, 3, 4, 6, 12, 18, 24, 3, 6, 9, 12));
}

using Runs = OnEachBackend;
KILN_ON_EACH_BACKEND(Runs);

TEST_P(Runs, AreFoldedInOrder) {
  for (const int size : {0, 1, 35, some_sizes(gpu).back()}) {
    for (const auto& offsets : all_offsets(size)) {
      expect_reduce_by_key(gpu, random_elements<Affine>(size), offsets, std::multiplies{});
    }
  }
}

TEST_P(Runs, NeedRoomOnlyForThemselves) {
  auto values = gpu.upload({7, 7, 7, 2, 7, 7, 1});
  Guarded<int> firsts(gpu, {0, 0, 0}, aligned_offset);
  Guarded<int> lengths(gpu, {0, 0, 0}, aligned_offset);
  EXPECT_THAT([&] { run_lengths(gpu, values.view(), firsts.view(), lengths.view()); },
              throws<KernelFault>("4 runs", "room for 3"));
  EXPECT_EQ(run_lengths(gpu, values.view().subview(0, 6), firsts.view(), lengths.view()), 3);
  EXPECT_TRUE(firsts.holds({7, 2, 7}));
  EXPECT_TRUE(lengths.holds({3, 1, 2}));
}

TEST_P(Runs, AreCounted) {
  auto values = gpu.upload({7, 7, 7, 2, 7, 7});
  auto firsts = gpu.allocate<int>(6);
  auto lengths = gpu.allocate<int>(6);
  EXPECT_EQ(run(run_lengths_async(gpu, values, firsts, lengths)), 3);
  EXPECT_THAT(firsts.download(), ElementsAre(7, 2, 7, 0, 0, 0));
  EXPECT_THAT(lengths.download(), ElementsAre(3, 1, 2, 0, 0, 0));
  EXPECT_THAT([&] { run_lengths(gpu, values, firsts, firsts); },
              throws<InvalidArgument>("outputs overlap"));
}

}  // namespace
}  // namespace kiln::testing
