// Reductions and scans. Each type and operator costs several kernels on each back end, so they are
// few, and each is awkward in its own way.
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

#include "conformance/algorithms/properties.hpp"
#include "support/slow_tests.hpp"

namespace kiln::testing {
namespace {

class Folds : public OnEachBackend {
 protected:
  template <class T>
  void expect_products_keep_their_order(const Sizes& sizes, Offset offset) {
    const T initial = random_elements<T>(1, 5).front();
    for (const int size : sizes) {
      expect_reduce(gpu, random_elements<T>(size), initial, std::multiplies{}, offset);
      expect_exclusive_scan(gpu, random_elements<T>(size), initial, std::multiplies{}, offset);
    }
  }
};
KILN_ON_EACH_BACKEND(Folds);

TEST_P(Folds, SumWordsAtEverySize) {
  Sizes sizes = all_sizes(gpu);
  // Enough for each group of a reduction to take more than one tile.
  if (gpu.device().properties().kind == DeviceKind::gpu) sizes.push_back(17'000'003);
  for (const int size : sizes) {
    const auto values = random_elements<std::uint32_t>(size);
    expect_reduce(gpu, values, 5U, std::plus{}, aligned_offset);
    expect_inclusive_scan(gpu, values, std::plus{}, aligned_offset);
    expect_exclusive_scan(gpu, values, 5U, std::plus{}, aligned_offset);
  }
}

TEST_P(Folds, SumBytesAtAnOddOffset) {
  for (const int size : some_sizes(gpu)) {
    const auto values = random_elements<std::uint8_t>(size);
    expect_reduce<std::uint8_t>(gpu, values, 5, std::plus{}, odd_offset);
    expect_inclusive_scan(gpu, values, std::plus{}, odd_offset);
  }
}

TEST_P(Folds, KeepTheOrderOfOperands) {
  expect_products_keep_their_order<Affine>(all_sizes(gpu), aligned_offset);
  for (const int size : some_sizes(gpu)) {
    expect_inclusive_scan(gpu, random_elements<Affine>(size), std::multiplies{}, aligned_offset);
  }
}

TEST_P(Folds, TakeElementsOfThreeBytes) {
  KILN_SLOW_IN_SOFTWARE_IF(in_page);
  expect_products_keep_their_order<ThreeBytes>(some_sizes(gpu), odd_offset);
}

TEST_P(Folds, TakeElementsOfAHundredBytes) {
  KILN_SLOW_IN_SOFTWARE_IF(in_page);
  expect_products_keep_their_order<HundredBytes>({1, 258, 1500}, odd_offset);
}

TEST_P(Folds, NeedNoIdentity) {
  const auto larger = [](Half a, Half b) { return a < b ? b : a; };
  for (const int size : some_sizes(gpu)) {
    expect_reduce(gpu, random_numbers<Half>(size, -2000, -3), Half(-5000), larger, odd_offset);
  }
}

// One chain of additions would be off by a thousand times as much.
TEST_P(Folds, SumFloatsAccuratelyAndAlikeEachTime) {
  constexpr int size = 200'003;
  auto in = gpu.upload(std::vector(size, 0.1F));
  const double exact = size * double{0.1F};
  const float sum = reduce(gpu, in, 0);
  EXPECT_NEAR(sum, exact, exact * 4e-6);
  EXPECT_EQ(reduce(gpu, in, 0), sum);

  inclusive_scan(gpu, in, in);
  const std::vector<float> sums = in.download();
  for (int index = 0; index < size; index += 97) {
    ASSERT_NEAR(sums[index] / ((index + 1) * double{0.1F}), 1, 4e-6) << "at " << index;
  }
}

TEST_P(Folds, KeepTheSignOfZeroAndPassOnNan) {
  KILN_NEEDS(Feature::doubles);
  KILN_SLOW_IN_SOFTWARE_IF(in_page);
  std::vector values(1000, -0.0);
  expect_reduce(gpu, values, -0.0, std::plus{}, aligned_offset);
  expect_reduce(gpu, random_numbers<double>(5003, -1'000'000'000, 1'000'000'000), 0.5, std::plus{},
                aligned_offset);
  values[777] = std::nan("");
  EXPECT_TRUE(std::isnan(reduce(gpu, gpu.upload(values))));
}

TEST_P(Folds, TransformToAWiderTypeAndLeaveOrAwaitTheResult) {
  const auto cube = [](std::int16_t x) { return std::int64_t{x} * x * x; };
  const auto values = random_elements<std::int16_t>(5003);
  const std::int64_t expected =
      std::transform_reduce(values.begin(), values.end(), std::int64_t{1}, std::plus{}, cube);
  auto in = gpu.upload(values);
  EXPECT_EQ(transform_reduce(gpu, in, 1, std::plus{}, cube), expected);
  EXPECT_EQ(run(transform_reduce_async(gpu, in, 1, std::plus{}, cube)), expected);

  Guarded<std::int64_t> result(gpu, {0}, aligned_offset);
  transform_reduce_into(gpu, in, result.view(), 1, std::plus{}, cube);
  EXPECT_TRUE(result.holds({expected}));
}

TEST_P(Folds, MayOverwriteTheirInput) {
  constexpr int size = 5003;
  std::vector<std::uint32_t> values = random_elements<std::uint32_t>(size + 4);
  Guarded<std::uint32_t> data(gpu, values, aligned_offset);
  const View<std::uint32_t> all = data.view();

  inclusive_scan(gpu, all.subview(0, size), all.subview(4));
  std::vector<std::uint32_t> sums(size);
  std::partial_sum(values.begin(), values.end() - 4, sums.begin());
  std::ranges::copy(sums, values.begin() + 4);
  EXPECT_TRUE(data.holds(values));

  exclusive_scan(gpu, all, all, 9);
  std::exclusive_scan(values.begin(), values.end(), values.begin(), 9U);
  EXPECT_TRUE(data.holds(values));

  reduce_into(gpu, all, all.subview(8, 1));
  values[8] = std::reduce(values.begin(), values.end());
  EXPECT_TRUE(data.holds(values));
  EXPECT_EQ(run(reduce_async(gpu, all)), std::reduce(values.begin(), values.end()));
}

TEST_P(Folds, TakeViewsWithStridesRowByRow) {
  KILN_SLOW_IN_SOFTWARE_IF(in_page);
  constexpr int columns = 40;
  constexpr int rows = 30;
  const auto values = random_elements<std::uint32_t>(columns * rows);
  auto matrix = gpu.upload(values, Index2D{columns, rows});
  const auto inside = matrix.view().subview({2, 1}, {37, 28});
  std::vector<std::uint32_t> expected = random_elements<std::uint32_t>(2 * 37 * 28);
  Guarded<std::uint32_t> out(gpu, expected, odd_offset);

  inclusive_scan(gpu, inside, out.view().strided(2));
  std::uint32_t sum = 0;
  for (int index = 0; index < 37 * 28; ++index) {
    sum += values[(1 + index / 37) * columns + 2 + index % 37];
    expected[2 * index] = sum;
  }
  EXPECT_TRUE(out.holds(expected));
  EXPECT_EQ(reduce(gpu, inside), sum);
}

}  // namespace
}  // namespace kiln::testing
