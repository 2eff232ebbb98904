#include <algorithm>
#include <cstdint>
#include <numeric>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "support/backends.hpp"
#include "support/numbers.hpp"

namespace kiln::testing {
namespace {

using ::testing::ElementsAre;

using Views = OnEachBackend;
KILN_ON_EACH_BACKEND(Views);

static_assert(std::is_trivially_copyable_v<View<int>> && std::is_trivially_copyable_v<View3D<int>>);
static_assert(std::ranges::contiguous_range<View<int>> && std::ranges::borrowed_range<View<int>>);
static_assert(std::ranges::random_access_range<StridedView<const int>>);
static_assert(std::is_convertible_v<View<int>, std::span<int>>);
static_assert(std::is_convertible_v<View<int>, StridedView<const int>>);
static_assert(!std::is_convertible_v<View<const int>, View<int>>);
static_assert(!std::is_convertible_v<StridedView<int>, View<int>>);
static_assert(!std::is_invocable_v<decltype(&View<int>::operator[]), View<int>, float>);

TEST_P(Views, OfAMatrixAreTheSameInEitherLayout) {
  for (const Layout layout : {Layout::row_major, Layout::column_major}) {
    auto buffer = gpu.upload(ramp(12), Index2D{4, 3}, layout);
    const View2D<int> matrix = buffer;
    EXPECT_THAT(gpu.download(matrix.row(1)), ElementsAre(4, 5, 6, 7));
    EXPECT_THAT(gpu.download(matrix.column(2).subview(1)), ElementsAre(6, 10));
    EXPECT_THAT(gpu.download(matrix.subview({1, 1}, {2, 2})), ElementsAre(5, 6, 9, 10));
    EXPECT_THAT(gpu.download(matrix.strided({3, 2})), ElementsAre(0, 3, 8, 11));
    EXPECT_THAT(gpu.download(matrix.transposed().row(3)), ElementsAre(3, 7, 11));
  }
}

TEST_P(Views, OfAVolumeAreTheSameInEitherLayout) {
  for (const Layout layout : {Layout::row_major, Layout::column_major}) {
    auto buffer = gpu.allocate<int>({3, 2, 2}, layout);
    const View3D<int> volume = buffer;
    gpu.launch(volume.extent(), [volume](Index3D p) { volume[p] = p.z * 100 + p.y * 10 + p.x; });
    EXPECT_THAT(gpu.download(volume.slice_x(2)), ElementsAre(2, 12, 102, 112));
    EXPECT_THAT(gpu.download(volume.slice_y(1)), ElementsAre(10, 11, 12, 110, 111, 112));
    EXPECT_THAT(gpu.download(volume.slice_z(1).row(0)), ElementsAre(100, 101, 102));
    EXPECT_THAT(gpu.download(volume.subview({1, 1, 0}, {2, 1, 2})), ElementsAre(11, 12, 111, 112));
  }
}

void sum_rows(Index1D y, View2D<const int> matrix, StridedView<int> sums) {
  const auto row = matrix.row(y);
  sums[y] = std::accumulate(row.begin(), row.end(), 0) + 100 * matrix[{0, y}];
}

TEST_P(Views, GiveOneKernelAnyStrides) {
  auto matrix = gpu.upload(ramp(4), Index2D{2, 2});
  auto sums = gpu.allocate<int>(6);
  gpu.launch<sum_rows>(2, matrix, sums);
  gpu.launch<sum_rows>(2, matrix.view().transposed(), sums.view().subview(3).strided(2));
  EXPECT_THAT(sums.download(), ElementsAre(1, 205, 0, 2, 0, 104));
}

TEST_P(Views, AreNarrowedAndUsedAsRangesInKernels) {
  auto values = gpu.upload(ramp(6));
  gpu.launch(2, [all = values.view()](Index1D i) {
    const View<int> part = all.subview(3 * i, 3);
    std::ranges::reverse(part);
    for (int& value : part.strided(2)) value += 10;
    part.as_2d({1, 3})[{0, 1}] *= -1;
  });
  EXPECT_THAT(values.download(), ElementsAre(12, -1, 10, 15, -4, 13));
}

TEST_P(Views, TakeAnyIntegerAsAnIndex) {
  enum Slot : std::uint8_t { third = 2 };
  auto values = gpu.allocate<int>(4);
  gpu.launch(1, [out = values.view(), last = Specialized(3)](Index1D) {
    out[0] = 1;
    out[std::size_t{1}] = 2;
    out[third] = 3;
    out[last] = 4;
  });
  EXPECT_THAT(values.download(), ElementsAre(1, 2, 3, 4));
}

TEST_P(Views, AreCastOnTheHostAndInKernels) {
  auto words = gpu.upload(std::vector<std::uint32_t>{0x04030201, 0});
  const auto bytes = words.view().cast<std::uint8_t>();
  gpu.launch(1, [bytes](Index1D) { bytes.subview(4).cast<std::uint16_t>()[1] = 0x0605; });
  EXPECT_THAT(gpu.download(bytes), ElementsAre(1, 2, 3, 4, 0, 0, 5, 6));
  EXPECT_THAT([&] { return bytes.subview(0, 6).cast<float>(); },
              throws<InvalidArgument>("6 bytes", "size 4"));
  EXPECT_THAT([&] { return bytes.subview(1, 4).cast<float>(); },
              throws<InvalidArgument>("1 bytes past", "of 4"));
}

TEST_P(Views, RefuseToReachOutside) {
  auto buffer = gpu.allocate<int>(12);
  const View<int> line = buffer;
  const View2D<int> matrix = line.as_2d({4, 3});
  EXPECT_TRUE(line.subview(12).empty());
  EXPECT_THAT([&] { return line.subview(13); }, throws<InvalidArgument>("start at 13", "12"));
  EXPECT_THAT([&] { return line.subview(-1, 1); }, throws<InvalidArgument>("start at -1"));
  EXPECT_THAT([&] { return line.subview(5, -1); }, throws<InvalidArgument>("-1 elements"));
  EXPECT_THAT([&] { return line.subview(5, 8); }, throws<InvalidArgument>("end at 13", "12"));
  EXPECT_THAT([&] { return line.subview(5, INT64_MAX); }, throws<InvalidArgument>("12"));
  EXPECT_THAT([&] { return line.strided(0); }, throws<InvalidArgument>("step of 0"));
  EXPECT_THAT([&] { return line.strided(1 << 20).strided(1 << 20); },
              throws<InvalidArgument>("stride"));
  EXPECT_THAT([&] { return line.as_2d({5, 3}); }, throws<InvalidArgument>("15", "12"));
  EXPECT_THAT([&] { return line.as_2d({-4, -3}); }, throws<InvalidArgument>("-4"));
  EXPECT_THAT([&] { return matrix.row(3); }, throws<InvalidArgument>("y = 3", "3 rows"));
  EXPECT_THAT(([&] { return matrix.subview({2, 0}, {3, 1}); }),
              throws<InvalidArgument>("end at 5", "4"));
  EXPECT_THAT([&] { return matrix.column(0).flat(); }, throws<InvalidArgument>("gaps"));
  EXPECT_THAT(([&] { return matrix.subview({0, 0}, {3, 2}).flat(); }),
              throws<InvalidArgument>("gaps"));
}

TEST_P(Views, HaveNoElementsOnTheHost) {
  auto buffer = gpu.allocate<int>(3);
  EXPECT_THAT([&] { return buffer.view()[0]; },
              throws<InvalidArgument>("only a kernel", "download"));
  EXPECT_THAT([&] { return buffer.view().begin(); }, throws<InvalidArgument>("only a kernel"));
  const std::string here = "view_test.cpp:" + std::to_string(__LINE__ + 1);
  EXPECT_THAT([] { return View<int>()[0]; }, throws<InvalidArgument>("0 elements", here));
}

}  // namespace
}  // namespace kiln::testing
