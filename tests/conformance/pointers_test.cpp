// What a device without addresses makes hard.
#include <array>
#include <cstdint>
#include <vector>

#include "support/backends.hpp"

namespace kiln::testing {
namespace {

using ::testing::ElementsAre;

using Pointers = OnEachBackend;
KILN_ON_EACH_BACKEND(Pointers);

TEST_P(Pointers, ReachAnyOfManyBuffers) {
  constexpr int count = 60;
  std::vector<Buffer<int>> buffers;
  std::array<View<int>, count> views;
  for (int index = 0; index < count; ++index) {
    views[index] = buffers.emplace_back(gpu.upload({0, index})).view().subview(1);
  }
  gpu.launch(count, [views](Index1D i) { views[i][0] += 100 * i; });
  for (int index = 0; index < count; ++index) {
    EXPECT_THAT(buffers[index].download(), ElementsAre(0, 101 * index));
  }
}

TEST_P(Pointers, ToManyBuffersCanComeWithAStreamsFirstFence) {
  KILN_NEEDS(Feature::atomics);
  std::vector<Buffer<int>> buffers;
  std::array<View<int>, 20> views;
  for (View<int>& view : views) view = buffers.emplace_back(gpu.upload({1}));
  Stream stream = gpu.create_stream();
  gpu.synchronize();
  stream.launch(Groups{1, 1}, [views] {
    for (const View<int>& view : views) view[0] += 2;
    grid::fence();
  });
  EXPECT_THAT(buffers.back().download(), ElementsAre(3));
}

void point_or_measure(Index1D /*i*/, View<int> out, View<int*> kept, View<int> data, bool points) {
  if (points) kept[0] = &data[5];
  out[0] = static_cast<int>(kept[0] - data.data());
}

TEST_P(Pointers, ThatALaunchStoredAreRightInTheNextOrRefused) {
  auto data = gpu.allocate<int>(100);
  auto kept = gpu.allocate<int*>(1);
  auto out = gpu.allocate<int>(1);
  for (const bool points : {true, false}) gpu.launch<point_or_measure>(1, out, kept, data, points);
  EXPECT_EQ(out.download()[0], 5);
  auto larger = gpu.allocate<int>(10'000);
  const auto measure = [&] { gpu.launch<point_or_measure>(1, larger, kept, data, false); };
  if (GetParam() == Backend::webgpu || GetParam() == Backend::webgl) {
    EXPECT_THAT(measure, throws<UnsupportedFeature>("pointers that an earlier launch stored"));
  } else {
    measure();
    EXPECT_EQ(larger.download()[0], 5);
  }
}

void point_or_divide(Index1D /*i*/, View<int*> kept, View<int> data, int divisor) {
  if (data[0] == 0) kept[0] = &data[1];
  data[0] = *kept[0] / divisor;
}

TEST_P(Pointers, ThatALaunchStoredOutlastAChangeOfSteadyIntegers) {
  gpu = context.create_accelerator(GetParam(), {.auto_specialize = true});
  auto data = gpu.upload({0, 60});
  auto kept = gpu.allocate<int*>(1);
  for (const int divisor : {3, 3, 3, 5, 5, 5}) {
    gpu.launch<point_or_divide>(1, kept, data, divisor);
    EXPECT_EQ(data.download()[0], 60 / divisor);
  }
}

constexpr std::array<std::uint32_t, 30'000> squares = [] {
  std::array<std::uint32_t, 30'000> table{};
  for (std::uint32_t index = 0; std::uint32_t& entry : table) {
    entry = index * index;
    ++index;
  }
  return table;
}();

TEST_P(Pointers, ReachALargeConstantTable) {
  auto values = gpu.upload<std::uint32_t>({3, 29'999});
  gpu.launch(2, [all = values.view()](Index1D i) { all[i] = squares[all[i]]; });
  EXPECT_THAT(values.download(), ElementsAre(9, 899'940'001));
}

/// Too long to be inlined.
[[gnu::noinline]] void add_up(int* total, const int* first, int count) {
#pragma unroll
  for (int index = 0; index < 40; ++index) {
    if (index < count) *total += first[index];
  }
}

void add_from_each_space(View<int> values, std::array<int, 2> argument) {
  static constexpr std::array<int, 2> table{1000, 2000};
  auto common = shared_array<int, 1>();
  const int count = values[0];
  int own = 0;
  common[0] = 0;
  add_up(&own, table.data(), count);
  add_up(&own, argument.data(), count);
  add_up(&common[0], &own, count - 1);
  add_up(&common[0], &values[1], count);
  add_up(&values[0], &common[0], count - 1);
}

TEST_P(Pointers, OfEachSpacePassThroughOneFunction) {
  KILN_NEEDS(Feature::shared_memory);
  auto values = gpu.upload({2, 10, 20});
  gpu.launch<add_from_each_space>(Groups{}, values, std::array{100, 200});
  EXPECT_THAT(values.download(), ElementsAre(3332, 10, 20));
}

}  // namespace
}  // namespace kiln::testing
