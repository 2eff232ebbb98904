// Launches that the host can see would go outside a view, and valid ones that look like them.
#include <algorithm>
#include <cstdint>
#include <kiln/recording.hpp>
#include <numeric>
#include <string>
#include <vector>

#include "support/backends.hpp"

// Outside kiln's namespace, since an error names the nearest line that is the user's.
namespace {

using kiln::Index1D;
using kiln::Index2D;
using kiln::InvalidArgument;
using kiln::View;
using kiln::View2D;
using kiln::testing::throws;
using ::testing::Each;

class Extents : public kiln::testing::OnEachBackend {
 protected:
  void SetUp() override {
    if (GetParam() == kiln::Backend::debug) GTEST_SKIP() << "debug checks each access as it runs";
  }

  /// Expects the first launch to be refused with `message`, and the second to run.
  void expect_limit(const auto& kernel, auto too_large, auto largest, const char* message,
                    const auto&... arguments) {
    EXPECT_THAT([&] { gpu.launch(too_large, kernel, arguments...); },
                throws<InvalidArgument>(message));
    gpu.launch(largest, kernel, arguments...);
    gpu.synchronize();
  }

  kiln::Buffer<int> hundred = gpu.allocate<int>(100);
  const View<int> all = hundred.view();
};
KILN_ON_EACH_BACKEND(Extents);

constexpr int line_of_store = __LINE__ + 1;
void put(Index1D i, View<int> out) { out[i] = 7; }

TEST_P(Extents, ThatAreTooLargeNameTheLineAndRunNothing) {
  EXPECT_THAT([&] { gpu.launch<put>(101, all); },
              throws<InvalidArgument>("'put'", "thread 100", "index 100 is outside a view of 100 ",
                                      "extent_test.cpp:" + std::to_string(line_of_store)));
  EXPECT_THROW(gpu.launch<put>(1, View<int>()), InvalidArgument);
  EXPECT_THROW(gpu.launch<put>(11, all.subview(20, 10)), InvalidArgument);
  EXPECT_THROW((void)kiln::record(gpu, [&] { gpu.launch<put>(101, all); }), InvalidArgument);
  EXPECT_THAT(hundred.download(), Each(0));
  gpu.launch<put>(100, all);
  EXPECT_THROW(gpu.launch<put>(100, all.subview(1)), InvalidArgument);
}

TEST_P(Extents, AreCheckedOnEachAxis) {
  const auto fill = [](Index2D p, View2D<int> out) { out[p] = 1; };
  const View2D<int> grid = all.as_2d({20, 5});
  expect_limit(fill, Index2D{5, 20}, Index2D{20, 5}, "y = 19 is outside a view of 5 rows", grid);
  expect_limit(fill, Index2D{21, 4}, Index2D{20, 4}, "x = 20", grid);
}

[[gnu::noinline]] void put_apart(const View<int>& out, std::int64_t at) { out[at] = 1; }

TEST_P(Extents, AreCheckedThroughArithmeticAndCalls) {
  expect_limit([](Index1D i, View<int> v, int step) { v[i * step + 1] = 1; }, 34, 33, "index 100",
               all, 3);
  expect_limit([v = all](Index1D i) { put_apart(v, 89 - i); }, 91, 90, "index -1");
  expect_limit([](Index1D i, View<int> v, int n) { v[(i + 5) % n] = 1; }, 1000, 90, "index 100",
               all, 101);
  expect_limit(
      [](Index1D i, View<int> v, int n) {
        if (i < n) v[i] = 1;
      },
      256, 100, "index 100", all, 101);
  expect_limit([](Index1D i, View<int> v) { v.data()[i] = 1; }, 101, 100, "buffer of 400 bytes",
               all);
}

TEST_P(Extents, AreSampledWhereAPositionJumpsAbout) {
  expect_limit([](Index1D i, View<int> v, int step) { v[i ^ step] = 1; }, 100, 32, "of 100 ", all,
               64);
  expect_limit([](Index1D i, View<int> v) { v[i * 2 % 200] = 1; }, 101, 50, "of 100 ", all);
  expect_limit([](Index1D i, View<int> v, int n) { v[i * (n - i)] = 1; }, 31, 4, "of 100 ", all,
               30);
}

TEST_P(Extents, AreCheckedInTheLastRoundOfALoop) {
  auto sums = gpu.allocate<int>(100);
  const auto filter = [](Index1D i, View<const int> in, View<int> out, int taps) {
    int sum = 0;
    for (int k = 0; k < taps; k += 2) sum += in[i + k];
    out[i] = sum;
  };
  expect_limit(filter, 91, 90, "index 100", all, sums.view(), 12);
  const auto backwards = [](Index1D i, View<int> v, int count) {
    for (int k = count; k > 0; --k) v[50 - i - 40 + k] += k;
  };
  expect_limit(backwards, 13, 1, "index -1", all, 30);
}

TEST_P(Extents, AreCheckedWhereALoopLeavesItsCounter) {
  const auto down_a_column = [](Index1D i, View<int> v, int pitch, int rows) {
    int at = i;
    for (int row = 1; row < rows; ++row, at += pitch) v[at] = row;
    v[at] = -1;
  };
  expect_limit(down_a_column, 11, 10, "index 100", all, 10, 10);
  expect_limit(down_a_column, 101, 100, "index 100", all, 10, 0);
}

TEST_P(Extents, OfGroupsAreCheckedToo) {
  const auto fill = [](View<int> out) { out[kiln::grid::global_index().x] = 1; };
  expect_limit(fill, kiln::Groups{.count = 2, .size = 64}, kiln::Groups{.count = 2, .size = 50},
               "index 127", all);
}

TEST_P(Extents, ThatAKernelGuardsAgainstAreNeverRefused) {
  std::vector<int> ends(300);
  std::fill(ends.begin() + 10, ends.end(), 1);
  const auto is_past = gpu.upload(ends);
  gpu.launch(
      300,
      [](Index1D i, View<int> v, View<const int> past, int none) {
        if (past[i] == 0) v[i] += 1;
        if (i >= 20 && i < 30) v[i] += 2 + v[std::min(i * 100, 99)];
        for (int k = 0; k < none; ++k) v[1000 + k] = 9;
        for (int k = i; past[k] == 0 && k < 1000; ++k) v[k + 40] = 3;
        if (i == 0) v[60] = std::accumulate(&v[100 - none], &v[100], 4);
        if (past[i] != 0) return;
        v[70 + i] = 5;
      },
      all, is_past, 0);
  std::vector<int> expected(100);
  for (const auto& [first, value] : {std::pair(0, 1), {20, 2}, {40, 3}, {70, 5}}) {
    std::fill_n(expected.begin() + first, 10, value);
  }
  expected[60] = 4;
  EXPECT_EQ(hundred.download(), expected);
}

TEST_P(Extents, LeaveAKernelsOwnTestToFailAsItRuns) {
  gpu.launch(101, [v = all](Index1D i) {
    if (i >= v.size()) std::abort();
    v[i] = 1;
  });
  EXPECT_THROW(gpu.synchronize(), kiln::KernelFault);
}

}  // namespace
