// Histograms, and the algorithms that keep some of their input.
#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "conformance/algorithms/properties.hpp"
#include "conformance/algorithms/segment_properties.hpp"

namespace kiln::testing {
namespace {

using Histograms = OnEachBackend;
KILN_ON_EACH_BACKEND(Histograms);

TEST_P(Histograms, CountAtEverySizeInFewBinsAndInMany) {
  for (const int size : all_sizes(gpu)) {
    expect_histogram(gpu, random_numbers(size, 0, 255), 256, aligned_offset);
  }
  const int size = some_sizes(gpu).back();
  for (const Distribution distribution : all_distributions) {
    const auto values = arranged(random_numbers(size, 0, 255), distribution, std::less{});
    expect_histogram(gpu, values, 256, aligned_offset);
  }
  for (const int bins : {1, 70'001}) {
    expect_histogram(gpu, random_numbers(size, 0, bins - 1), bins, aligned_offset);
  }
}

TEST_P(Histograms, TakeAFunctionAndWideCounts) {
  for (const int size : some_sizes(gpu)) {
    expect_histogram<std::int64_t>(gpu, random_elements<ThreeBytes>(size), 37, odd_offset,
                                   [](ThreeBytes element) { return element.corner % 37; });
  }
}

TEST_P(Histograms, MayOverwriteTheirInput) {
  std::vector<int> values = random_numbers(1000, 0, 9);
  Guarded<int> data(gpu, values, aligned_offset);
  histogram(gpu, data.view(), data.view().subview(0, 10));
  std::vector<int> counts(10);
  for (const int value : values) ++counts[value];
  std::ranges::copy(counts, values.begin());
  EXPECT_TRUE(data.holds(values));
}

TEST_P(Histograms, ReportABinThatIsOutOfRange) {
  for (const int bin : {-1, 256}) {
    std::vector<int> values = random_numbers(5003, 0, 255);
    values[4000] = bin;
    auto in = gpu.upload(values);
    Guarded<int> counts(gpu, std::vector<int>(256), aligned_offset);
    const auto count = [&] {
      histogram(gpu, in, counts.view());
      gpu.synchronize();
    };
    EXPECT_THAT(count, throws<KernelFault>("bin " + std::to_string(bin), "256 bins"));
    EXPECT_TRUE(counts.holds(gpu.download(counts.view())));  // Which leaves the guards to check.
    EXPECT_THAT([&] { histogram(gpu, in, View<int>()); }, throws<InvalidArgument>("no bins"));
  }
}

using Selections = OnEachBackend;
KILN_ON_EACH_BACKEND(Selections);

TEST_P(Selections, CopyWhatSatisfiesAPredicateAndLeaveTheRest) {
  const auto expect_copy = [&](int size, IsBelow predicate) {
    const std::vector<int> values = random_numbers(size, 0, 99);
    std::vector<int> expected(size, -1);
    auto in = gpu.upload(values);
    Guarded<int> out(gpu, expected, aligned_offset);
    const auto end = std::copy_if(values.begin(), values.end(), expected.begin(), predicate);
    EXPECT_EQ(copy_if(gpu, in, out.view(), predicate), end - expected.begin());
    EXPECT_TRUE(out.holds(expected));
  };
  for (const int size : all_sizes(gpu)) expect_copy(size, {40});
  for (const int limit : {0, 1, 100}) expect_copy(some_sizes(gpu).back(), {limit});
}

TEST_P(Selections, PartitionStably) {
  for (const int size : some_sizes(gpu)) expect_partitions(gpu, random_numbers(size, 0, 99), {40});
  for (const int limit : {0, 100}) expect_partitions(gpu, random_numbers(1025, 0, 99), {limit});
  expect_partitions(gpu, {}, {40});
}

TEST_P(Selections, LeaveOrAwaitTheirCount) {
  auto data = gpu.upload({5, 1, 7, 2, 3});
  EXPECT_EQ(run(copy_if_async(gpu, data, data, IsBelow{4})), 3);
  EXPECT_THAT(data.download(), ::testing::ElementsAre(1, 2, 3, 2, 3));

  Guarded<std::int64_t> count(gpu, {-1}, aligned_offset);
  copy_if_into(gpu, data, data, count.view(), IsBelow{3});
  EXPECT_TRUE(count.holds({3}));
  EXPECT_THAT(data.download(), ::testing::ElementsAre(1, 2, 2, 2, 3));
  EXPECT_THAT([&] { copy_if(gpu, data, data.view().subview(1), IsBelow{0}); },
              throws<InvalidArgument>("copy_if", "4 elements", "all 5"));
}

TEST_P(Selections, KeepTheFirstOfEachRunInPlace) {
  for (const Distribution distribution : all_distributions) {
    const int size = some_sizes(gpu).back();
    const auto values =
        arranged(random_numbers<std::int16_t>(size, -9, 9), distribution, std::less{});
    Guarded<std::int16_t> data(gpu, values, odd_offset);
    std::vector<std::int16_t> expected = values;
    const auto end = std::unique_copy(values.begin(), values.end(), expected.begin());
    EXPECT_EQ(unique(gpu, data.view(), data.view()), end - expected.begin());
    EXPECT_TRUE(data.holds(expected));
    const auto kept = data.view().subview(0, end - expected.begin());
    EXPECT_EQ(run(unique_async(gpu, kept, kept)), kept.size());
  }
}

}  // namespace
}  // namespace kiln::testing
