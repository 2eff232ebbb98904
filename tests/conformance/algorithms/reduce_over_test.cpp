// Reductions of what a function gives, and how often the algorithms call theirs.
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <vector>

#include "conformance/algorithms/inputs.hpp"
#include "support/slow_tests.hpp"

namespace kiln::testing {
namespace {

using ReduceOver = OnEachBackend;
KILN_ON_EACH_BACKEND(ReduceOver);

TEST_P(ReduceOver, RunsItsFunctionOnceForEachIndexAndFoldsInOrder) {
  for (const int size : all_sizes(gpu)) {
    const auto maps = random_elements<Affine>(size);
    auto in = gpu.upload(maps);
    Guarded<int> calls(gpu, std::vector(size, 0), aligned_offset);
    const auto count = [maps = in.view(), calls = calls.view()](Index1D index) {
      ++calls[index];
      return maps[index];
    };
    const Affine initial(3, 4);
    EXPECT_TRUE(same_bytes<Affine>(
        {reduce_over(gpu, size, initial, std::multiplies{}, count)},
        {std::accumulate(maps.begin(), maps.end(), initial, std::multiplies{})}));
    EXPECT_TRUE(calls.holds(std::vector(size, 1)));
  }
}

TEST_P(ReduceOver, TakesThreeDimensionsRowByRow) {
  const auto map_at = [](auto at) { return Affine(at.x * 2 + at.z * 64, at.y * 1000 + at.z); };
  const Index3D extent{13, 7, 29};
  Affine expected(1, 1);
  for (int at = 0; at < extent.size(); ++at)
    expected = expected * map_at(Index3D{at % 13, at / 13 % 7, at / 91});
  const Affine fold = run(reduce_over_async(gpu, extent, Affine(1, 1), std::multiplies{}, map_at));
  EXPECT_TRUE(same_bytes<Affine>({fold}, {expected}));

  auto result = gpu.allocate<int>(1);
  const auto area = [](Index2D at) { return at.x * at.y; };
  reduce_over_into(gpu, Index2D{30, 20}, result, 5, std::plus{}, area);
  EXPECT_EQ(result.download()[0], 5 + 435 * 190);
  EXPECT_EQ(reduce_over(gpu, Index2D{30, 0}, 5, std::plus{}, area), 5);
  EXPECT_THAT([&] { reduce_over_into(gpu, Index2D{-1, -1}, result, 5, std::plus{}, area); },
              throws<InvalidArgument>("reduce_over", "negative"));
}

TEST_P(ReduceOver, RefusesAnExtentThatItsIndexCannotHold) {
  const auto sum = [&] {
    return reduce_over(gpu, std::int64_t{1} << 31, 0, std::plus{}, [](Index1D) { return 1; });
  };
  EXPECT_THAT(sum, throws<InvalidArgument>("LongIndex1D"));
}

TEST_P(ReduceOver, ReportsAnExtentBeyondItsViews) {
  auto values = gpu.allocate<int>(1000);
  const auto sum = [&, in = values.view()] {
    return reduce_over(gpu, 1001, 0, std::plus{}, [in](Index1D index) { return in[index]; });
  };
  EXPECT_THAT(sum, throws<Error>("index 1000 is outside"));
}

TEST_P(ReduceOver, HasADotProductBesideIt) {
  const int size = some_sizes(gpu).back();
  const auto left = random_numbers(size, -30'000, 30'000);
  const auto right = random_elements<std::int16_t>(size);
  auto a = gpu.upload(left);
  auto b = gpu.upload(right);
  EXPECT_EQ(transform_reduce(gpu, a, b, 9LL, std::plus{}, std::multiplies{}),
            std::inner_product(left.begin(), left.end(), right.begin(), 9LL));
  EXPECT_THAT(
      [&] {
        return transform_reduce(gpu, a.view().subview(1), b, 9LL, std::plus{}, std::multiplies{});
      },
      throws<InvalidArgument>("sizes differ"));
}

using Functions = OnEachBackend;
KILN_ON_EACH_BACKEND(Functions);

TEST_P(Functions, RunOnceForEachElement) {
  KILN_SLOW_IN_SOFTWARE_IF(in_page);
  for (const int size : {35, some_sizes(gpu).back()}) {
    auto numbers = gpu.allocate<int>(size);
    auto out = gpu.allocate<int>(size);
    auto calls = gpu.allocate<int>(size);
    sequence(gpu, numbers);
    const auto parity = [calls = calls.view()](int number) {
      ++calls[number];
      return number % 2;
    };
    EXPECT_EQ(transform_reduce(gpu, numbers, 0, std::plus{}, parity), size / 2);
    EXPECT_EQ(calls.download(), std::vector(size, 1)) << "in transform_reduce";
    histogram(gpu, numbers, out.view().subview(0, 2), parity);
    EXPECT_EQ(calls.download(), std::vector(size, 2)) << "in histogram";
    EXPECT_EQ(copy_if(gpu, numbers, out, parity), size / 2);
    EXPECT_EQ(calls.download(), std::vector(size, 3)) << "in copy_if";
  }
}

using Extremes = OnEachBackend;
KILN_ON_EACH_BACKEND(Extremes);

TEST_P(Extremes, AreTheFirstOfTheirEquals) {
  const auto by_tens = [](std::int16_t a, std::int16_t b) { return a / 10 < b / 10; };
  for (const int size : all_sizes(gpu)) {
    const auto values = random_numbers<std::int16_t>(size, -3000, 3000);
    auto in = gpu.upload(values);
    EXPECT_EQ(min_element(gpu, in, by_tens),
              std::ranges::min_element(values, by_tens) - values.begin());
    EXPECT_EQ(run(max_element_async(gpu, in, by_tens)),
              std::ranges::max_element(values, by_tens) - values.begin());
  }
}

TEST_P(Extremes, PassOverNans) {
  std::vector values(3001, std::numeric_limits<float>::quiet_NaN());
  EXPECT_EQ(min_element(gpu, gpu.upload(values)), 0);
  values[700] = values[2900] = -1;
  values[1500] = values[1501] = 2;
  auto in = gpu.upload(values);
  EXPECT_EQ(min_element(gpu, in), 700);
  auto place = gpu.allocate<std::int64_t>(1);
  max_element_into(gpu, in, place);
  EXPECT_EQ(place.download()[0], 1500);
}

}  // namespace
}  // namespace kiln::testing
