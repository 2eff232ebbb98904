// The algorithms that treat each element alone, and the checks that all algorithms share.
#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "conformance/algorithms/properties.hpp"

namespace kiln::testing {
namespace {

using ::testing::ElementsAre;

using Elementwise = OnEachBackend;
KILN_ON_EACH_BACKEND(Elementwise);

TEST_P(Elementwise, FillsOnlyItsView) {
  for (const int size : {0, 1, 258}) {
    Guarded<ThreeBytes> out(gpu, random_elements<ThreeBytes>(size), odd_offset);
    fill(gpu, out.view(), {1, 2, 3});
    EXPECT_TRUE(out.holds(std::vector<ThreeBytes>(size, {1, 2, 3})));
  }
}

TEST_P(Elementwise, CountsRowByRowAndWraps) {
  auto matrix = gpu.allocate<int>(Index2D{3, 3}, Layout::column_major);
  sequence(gpu, matrix.view().subview({1, 0}, {2, 2}), INT32_MAX - 2, 2);
  EXPECT_THAT(matrix.download(),
              ElementsAre(0, INT32_MAX - 2, INT32_MAX, 0, INT32_MIN + 1, INT32_MIN + 3, 0, 0, 0));

  auto floats = gpu.allocate<float>(3);
  sequence(gpu, floats, 1, -0.75F);
  EXPECT_THAT(floats.download(), ElementsAre(1, 0.25F, -0.5F));
}

TEST_P(Elementwise, TransformsInputsThatOverlapTheOutput) {
  constexpr int size = 5003;
  std::vector<int> values = random_numbers(size + 1, -1000, 1000);
  Guarded<int> data(gpu, values, aligned_offset);
  const View<int> later = data.view().subview(1);
  transform(gpu, later, data.view().subview(0, size), later, std::minus{});
  std::adjacent_difference(values.begin(), values.end(), values.begin());
  EXPECT_TRUE(data.holds(values));

  // Each result lies on two elements of the input.
  const View<std::int16_t> halves = data.view().cast<std::int16_t>().subview(0, size + 1);
  const std::vector<std::int16_t> narrow = gpu.download(halves);
  transform(gpu, halves, data.view(), std::negate{});
  std::transform(narrow.begin(), narrow.end(), values.begin(), std::negate{});
  EXPECT_TRUE(data.holds(values));
}

TEST_P(Elementwise, GathersAndScattersInPlace) {
  constexpr int size = 5003;
  const std::vector<Affine> values = random_elements<Affine>(size);
  const std::vector<int> shuffle = sorted_indices(random_elements<int>(size), Order::ascending);
  auto indices = gpu.upload(shuffle);
  Guarded<Affine> data(gpu, values, odd_offset);
  gather(gpu, data.view(), indices, data.view());
  EXPECT_TRUE(data.holds(gathered(values, shuffle)));
  scatter(gpu, data.view(), indices, data.view());
  EXPECT_TRUE(data.holds(values));

  for (const int index : {-1, size}) {
    auto wrong = gpu.upload({index});
    const View<Affine> one = data.view().subview(0, 1);
    const auto fails = throws<KernelFault>("index " + std::to_string(index), "5003 elements");
    EXPECT_THAT(
        [&] {
          gather(gpu, data.view(), wrong, one);
          gpu.synchronize();
        },
        fails);
    EXPECT_THAT(
        [&] {
          scatter(gpu, one, wrong, data.view());
          gpu.synchronize();
        },
        fails);
  }
  EXPECT_TRUE(data.holds(values));
}

TEST_P(Elementwise, RefusesArgumentsThatDoNotFit) {
  auto three = gpu.allocate<int>(3);
  auto four = gpu.allocate<int>(4);
  EXPECT_THAT([&] { transform(gpu, three, four, four, std::minus{}); },
              throws<InvalidArgument>("transform", "3 for the input", "4 for the output"));
  EXPECT_THAT(
      [&] { transform({gpu, four.view().cast<std::byte>()}, four, four, four, std::minus{}); },
      throws<InvalidArgument>("the scratch overlaps"));

  const View<int> freed = three.view();
  three = {};
  EXPECT_THAT([&] { transform(gpu, freed, freed, freed, std::minus{}); },
              throws<InvalidArgument>("transform"));
  Accelerator other = context.create_accelerator(GetParam());
  EXPECT_THAT([&] { transform(other, four, four, four, std::minus{}); },
              throws<InvalidArgument>("transform"));
}

}  // namespace
}  // namespace kiln::testing
