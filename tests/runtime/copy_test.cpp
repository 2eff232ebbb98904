#include <array>
#include <random>
#include <vector>

#include "support/backends.hpp"
#include "support/numbers.hpp"
#include "support/slow_tests.hpp"

namespace kiln::testing {
namespace {

using ::testing::ElementsAre;

using Copies = OnEachBackend;
KILN_ON_EACH_BACKEND(Copies);

TEST_P(Copies, ReachPartsOfABuffer) {
  auto buffer = gpu.allocate<int>(8);
  gpu.copy(std::vector{1, 2, 3}, buffer.view().subview(1, 3));
  gpu.copy(buffer.view().subview(1, 2), buffer.view().subview(5).strided(2));
  EXPECT_THAT(buffer.download(), ElementsAre(0, 1, 2, 3, 0, 1, 0, 2));
  std::vector<int> odd(4);
  gpu.copy(buffer.view().subview(1).strided(2), odd);
  EXPECT_THAT(odd, ElementsAre(1, 3, 1, 2));
}

TEST_P(Copies, GoRowByRowInEitherLayout) {
  auto matrix = gpu.upload(ramp(6), Index2D{3, 2}, Layout::column_major);
  EXPECT_EQ(matrix.download(), ramp(6));
  EXPECT_THAT(gpu.download(matrix.view().flat()), ElementsAre(0, 3, 1, 4, 2, 5));
}

TEST_P(Copies, MayOverlapInEitherDirection) {
  constexpr int count = 3'000'000;
  auto buffer = gpu.upload(ramp(count + 1));
  const View<int> low = buffer.view().subview(0, count);
  const View<int> high = buffer.view().subview(1);
  gpu.copy(low, high);
  EXPECT_EQ(gpu.download(high), ramp(count));
  gpu.copy(high, low);
  EXPECT_EQ(gpu.download(low), ramp(count));
}

TEST_P(Copies, TransposeInPlace) {
  auto matrix = gpu.upload(ramp(9), Index2D{3, 3});
  gpu.copy(matrix.view().transposed(), matrix);
  EXPECT_THAT(matrix.download(), ElementsAre(0, 3, 6, 1, 4, 7, 2, 5, 8));
}

TEST_P(Copies, ReshapeOnlyASingleDimension) {
  auto line = gpu.upload(ramp(6));
  auto wide = gpu.allocate<int>({3, 2}, Layout::column_major);
  auto tall = gpu.allocate<int>({2, 3});
  gpu.copy(line, wide);
  EXPECT_EQ(wide.download(), ramp(6));
  gpu.copy(wide.view().transposed(), line);
  EXPECT_THAT(line.download(), ElementsAre(0, 3, 1, 4, 2, 5));
  EXPECT_THAT([&] { gpu.copy(wide, tall); }, throws<InvalidArgument>("3 x 2", "2 x 3"));
  EXPECT_THAT([&] { gpu.copy(line.view().subview(1), wide); },
              throws<InvalidArgument>("5", "3 x 2"));
}

/// A box within one of the two cubes of a buffer, and the place of each element in that buffer.
struct Box {
  View3D<int> view;
  std::vector<int> places;
};

constexpr int side = 8;
constexpr int volume = side * side * side;

Box random_box(std::mt19937& random, View<int> buffer, Index3D extent) {
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  const int first = below(2) * volume;
  const bool by_rows = below(2) == 0;
  const auto step_for = [&](int count) { return count * 2 <= side ? 1 + below(2) : 1; };
  const Index3D step{step_for(extent.x), step_for(extent.y), step_for(extent.z)};
  const Index3D reach{extent.x * step.x, extent.y * step.y, extent.z * step.z};
  const Index3D start{below(side - reach.x + 1), below(side - reach.y + 1),
                      below(side - reach.z + 1)};

  Box box{buffer.subview(first, volume)
              .as_3d({side, side, side}, by_rows ? Layout::row_major : Layout::column_major)
              .subview(start, reach)
              .strided(step),
          {}};
  for (int i = 0; i < extent.size(); ++i) {
    const int x = start.x + i % extent.x * step.x;
    const int y = start.y + i / extent.x % extent.y * step.y;
    const int z = start.z + i / extent.x / extent.y * step.z;
    box.places.push_back(first + (by_rows ? (z * side + y) * side + x : (x * side + y) * side + z));
  }
  return box;
}

TEST_P(Copies, MatchAModelForRandomBoxes) {
  std::mt19937 random(1);
  std::vector<int> model = ramp(std::int64_t{2} * volume);
  auto buffer = gpu.upload(model);
  const int boxes = in_page && is_short_run_in_software(gpu) ? 60 : 300;
  for (int round = 1; round <= boxes; ++round) {
    const auto length = [&] { return std::array{1, 2, 3, side}[random() % 4]; };
    const Index3D extent{length(), length(), length()};
    const Box from = random_box(random, buffer, extent);
    const Box to = random_box(random, buffer, extent);

    const std::vector<int> fresh = ramp(extent.size(), round * 1000);
    gpu.copy(fresh, from.view);
    ASSERT_EQ(gpu.download(from.view), fresh) << "in round " << round;
    gpu.copy(from.view, to.view);
    for (std::size_t i = 0; i < fresh.size(); ++i) model[from.places[i]] = fresh[i];
    for (std::size_t i = 0; i < fresh.size(); ++i) model[to.places[i]] = fresh[i];
    ASSERT_EQ(buffer.download(), model) << "in round " << round;
  }
}

}  // namespace
}  // namespace kiln::testing
