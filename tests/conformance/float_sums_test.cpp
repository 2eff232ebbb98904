// Atomic sums of floats, which a shader makes of exchanges. Every partial sum here is exact, so the
// order does not matter.
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "support/backends.hpp"

namespace kiln::testing {
namespace {

class FloatSums : public OnEachBackend {
 protected:
  void SetUp() override { KILN_NEEDS(Feature::atomics); }

  /// Index i adds `addend(i, k)` to the k-th of `width` neighbouring cells, if `is_taken(i)`.
  template <class T, int width>
  void expect_deposits(int count, int cells, auto addend, auto is_taken) {
    const auto place = [cells](int i) { return static_cast<int>(i * 2654435761U >> 8) % cells; };
    std::vector<T> expected(cells + width - 1, T(1));
    auto sums = gpu.upload(expected);
    gpu.launch(
        count,
        [=](Index1D i, View<T> to) {
          if (!is_taken(i)) return;
          for (int k = 0; k < width; ++k) atomic::add(to[place(i) + k], T(addend(i, k)));
        },
        sums);
    for (int i = 0; i < count; ++i) {
      for (int k = 0; k < width && is_taken(i); ++k) expected[place(i) + k] += T(addend(i, k));
    }
    EXPECT_THAT(sums.download(), ::testing::ElementsAreArray(expected));
  }
};
KILN_ON_EACH_BACKEND(FloatSums);

constexpr auto always = [](int /*i*/) { return true; };
constexpr auto small = [](int i, int k) { return i % 7 - 2 - k; };

TEST_P(FloatSums, ReachNeighbouringCells) {
  for (const int cells : {1, 50, 5000}) {
    expect_deposits<float, 3>(20'001, cells, small, always);
    expect_deposits<float, 2>(20'001, cells, small, [](int i) { return i % 200 < 131; });
  }
}

TEST_P(FloatSums, OfDoublesKeepAllTheirDigits) {
  const auto wide = [](int i, int k) { return (i % 7 - 2 - k) * (0x1p20 + 0x1p-13); };
  for (const int cells : {1, 3, 5000}) expect_deposits<double, 2>(30'001, cells, wide, always);
}

TEST_P(FloatSums, OfNarrowFloatsLeaveTheirNeighboursAlone) {
  const auto unit = [](int i, int k) { return (i + k) % 3 - 1; };
  expect_deposits<Half, 2>(1000, 9, unit, always);
  expect_deposits<BFloat16, 1>(600, 9, unit, always);
}

void count_in_halves(Index1D i, View<Half> count, View<int> seen) {
  seen[i] = static_cast<int>(atomic::add(count[1], 1));
}

TEST_P(FloatSums, OfHalvesGiveTheValueFromBefore) {
  auto count = gpu.upload(std::vector<Half>{5, 0, 7});
  auto seen = gpu.allocate<int>(300);
  gpu.launch<count_in_halves>(300, count, seen);
  EXPECT_THAT(count.download(), ::testing::ElementsAre(5, 300, 7));
  std::vector<int> each(300);
  std::iota(each.begin(), each.end(), 0);
  EXPECT_THAT(seen.download(), ::testing::UnorderedElementsAreArray(each));
}

void add_each(Index1D i, View<const double> addends, View<double> sums) {
  atomic::add(sums[i % addends.size()], addends[i % addends.size()]);
}

TEST_P(FloatSums, OfDoublesKeepSpecialValues) {
  using Limits = std::numeric_limits<double>;
  auto sums = gpu.upload(std::vector{-0., 1., Limits::signaling_NaN(), 0., 1., 0.});
  const auto addends = gpu.upload(std::vector{-0., HUGE_VAL, 1., Limits::denorm_min(),
                                              -Limits::signaling_NaN(), Limits::max()});
  gpu.launch<add_each>(600, addends, sums);
  const std::vector<double> found = sums.download();
  EXPECT_TRUE(found[0] == 0 && std::signbit(found[0]));
  EXPECT_THAT(found,
              ::testing::ElementsAre(0, HUGE_VAL, ::testing::IsNan(), 100 * Limits::denorm_min(),
                                     ::testing::IsNan(), HUGE_VAL));
}

void sum_in_group(View<double> totals) {
  const View<double> shared = shared_array<double, 2>();
  const int thread = group::index().x;
  if (thread < 2) shared[thread] = 0;
  group::barrier();
  atomic::add(shared[thread % 2], thread + 0x1p-30);
  group::barrier();
  if (thread == 0) totals[grid::index().x] = shared[1] - shared[0] / 2;
}

TEST_P(FloatSums, OfDoublesAreCompleteAtABarrier) {
  KILN_NEEDS(Feature::shared_memory);
  auto totals = gpu.allocate<double>(20);
  gpu.launch<sum_in_group>(Groups{20, 64}, totals);
  EXPECT_THAT(totals.download(), ::testing::Each(1024 - 992 / 2.0 + 0x1p-26));
}

}  // namespace
}  // namespace kiln::testing
