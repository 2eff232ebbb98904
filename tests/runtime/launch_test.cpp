#include <algorithm>
#include <array>
#include <cstdint>
#include <thread>
#include <utility>
#include <vector>

#include "support/backends.hpp"
#include "support/numbers.hpp"

namespace kiln::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

using Launches = OnEachBackend;
KILN_ON_EACH_BACKEND(Launches);

template <class Index>
void number(Index i, View<int> out) noexcept {
  out[i] = static_cast<int>(i);
}

void add(Index1D i, const View<int>& values, const int& amount) { values[i] += amount; }

struct Scale {
  int factor;
  void operator()(Index1D i, View<int> values) const { values[i] *= factor; }
};

TEST_P(Launches, TakeAnyIntegerAsIndexAndExtent) {
  const auto run = [&]<class Index>(Index, auto extent) {
    auto out = gpu.allocate<int>(extent);
    gpu.launch<number<Index>>(extent, out);
    EXPECT_EQ(out.download(), ramp(static_cast<std::int64_t>(extent)));
  };
  run(Index1D{}, std::size_t{70'001});
  run(LongIndex1D{}, 257);
  run(0U, std::int16_t{33});
  run(std::size_t{}, 1U);
}

TEST_P(Launches, RunEachIndexOnce) {
  for (const Index3D extent : {Index3D{1, 1, 1}, {33, 9, 5}, {1, 70'000, 1}, {2, 1, 70'000}}) {
    auto visits = gpu.allocate<int>(extent);
    gpu.launch(extent, [out = visits.view()](Index3D p) { ++out[p]; });
    gpu.launch(Index2D{extent.x, extent.y},
               [out = visits.view().slice_z(0)](Index2D p) { out[p] += 2; });
    std::vector<int> expected(extent.size(), 1);
    std::fill_n(expected.begin(), extent.x * extent.y, 3);
    EXPECT_EQ(visits.download(), expected);
  }
}

TEST_P(Launches, TakeFunctionsFunctorsAndLambdas) {
  auto values = gpu.upload({1, 2});
  gpu.launch<add>(2, values, 10);
  gpu.launch<&add>(2, values, short{10});
  gpu.launch(2, Scale{2}, values);
  gpu.launch<Scale{3}>(2, values);
  gpu.launch(2, [](Index1D i, View<int> out) noexcept { return --out[i]; }, values);
  EXPECT_THAT(values.download(), ElementsAre(125, 131));
}

TEST_P(Launches, GiveEachThreadItsOwnCopyOfAMutableLambda) {
  auto out = gpu.allocate<int>(1000);
  gpu.launch(1000, [count = 5, view = out.view()](Index1D i) mutable { view[i] = ++count; });
  gpu.launch(1000, [count = 5](auto i, auto view) mutable { view[i] += ++count; }, out);
  EXPECT_THAT(out.download(), Each(12));
}

struct Tally {
  mutable std::array<int, 4> counts{1, 2, 3, 4};
  View<int> out;

  [[gnu::noinline]] void count(int i) const { counts[i % 4] += i; }
  void operator()(Index1D i) const {
    [&] { count(i); }();
    out[i] = counts[i % 4] + 100'000 * counts[(i + 1) % 4];
  }
};

TEST_P(Launches, GiveEachThreadItsOwnCopyOfAMutableMember) {
  constexpr int size = 1000;
  std::vector<int> expected(size);
  for (int i = 0; i < size; ++i) expected[i] = i % 4 + 1 + i + 100'000 * ((i + 1) % 4 + 1);
  auto out = gpu.allocate<int>(size);
  gpu.launch(size, Tally{.out = out});
  EXPECT_EQ(out.download(), expected);

  auto again = gpu.allocate<int>(size);
  const auto by_reference = [](const Tally& tally, Specialized<int> step) {
    tally(grid::global_index().x * step);
  };
  gpu.launch(Groups{size / 50, 50}, by_reference, Tally{.out = again}, Specialized(1));
  EXPECT_EQ(again.download(), expected);
}

TEST_P(Launches, DecideAGenericIndexByTheExtent) {
  auto sizes = gpu.allocate<int>(5);
  const auto record = [](auto index, auto out) { out[0] = sizeof index; };
  gpu.launch(1, record, sizes);
  gpu.launch(std::int64_t{1}, record, sizes.view().subview(1));
  gpu.launch(Index3D{1, 1, 1}, record, sizes.view().subview(2));
  gpu.launch(std::size_t{1}, [](Index1D i, auto out) { out[3] = sizeof i; }, sizes);
  gpu.launch(1, [](LongIndex1D i, auto out) { out[4] = sizeof i; }, sizes);
  EXPECT_THAT(sizes.download(), ElementsAre(4, 8, 12, 4, 8));
}

TEST_P(Launches, RefuseImpossibleExtents) {
  auto out = gpu.upload({7});
  constexpr std::int64_t too_many = std::int64_t{1} << 31;
  EXPECT_THAT([&] { gpu.launch<add>(-1, out, 1); }, throws<InvalidArgument>("add", "-1"));
  EXPECT_THAT([&] { gpu.launch<add>(too_many, out, 1); },
              throws<InvalidArgument>("2147483648", "LongIndex1D"));
  EXPECT_THAT([&] { gpu.launch(too_many, [](Index1D, auto) {}, 0); },
              throws<InvalidArgument>("LongIndex1D"));
  EXPECT_THAT([&] { gpu.launch(Index2D(0, -4), [](Index2D) {}); },
              throws<InvalidArgument>("0 x -4"));
  gpu.launch<add>(0, out, 1);
  gpu.launch(Index2D{5, 0}, [view = out.view()](Index2D) { view[0] = 0; });
  EXPECT_THAT(out.download(), ElementsAre(7));
}

TEST_P(Launches, RefuseViewsOfFreedAndForeignBuffers) {
  View<int> stale;
  {
    auto brief = gpu.allocate<int>(1);
    stale = brief;
  }
  auto successor = gpu.allocate<int>(1);
  auto foreign = context.create_accelerator(GetParam()).allocate<int>(1);
  EXPECT_THAT([&] { gpu.launch<add>(1, stale, 1); }, throws<InvalidArgument>("add", "freed"));
  EXPECT_THAT([&] { gpu.launch<add>(1, foreign, 1); },
              throws<InvalidArgument>("another accelerator"));
  EXPECT_THAT(successor.download(), ElementsAre(0));
}

TEST_P(Launches, TakeATemporaryBuffer) {
  auto out = gpu.allocate<int>(100'000);
  gpu.launch(
      out.size(), [](Index1D i, View<const int> from, View<int> to) { to[i] = from[i]; },
      gpu.upload(ramp(out.size())), out);
  EXPECT_EQ(out.download(), ramp(out.size()));
}

TEST_P(Launches, TakeAnyNumberOfParameters) {
  auto out = gpu.allocate<int>(1);
  const auto sum = [](Index1D, auto view, auto... terms) { view[0] = (terms + ...); };
  [&]<int... terms>(std::integer_sequence<int, terms...>) {
    gpu.launch(1, sum, out, terms...);
  }(std::make_integer_sequence<int, 100>{});
  EXPECT_THAT(out.download(), ElementsAre(4950));
}

TEST_P(Launches, TakeLargeAndOveralignedArguments) {
  struct alignas(128) Table {
    std::array<int, 10'000> entries;
  };
  Table table{};
  std::ranges::copy(ramp(10'000), table.entries.begin());
  auto out = gpu.allocate<int>(10'000);
  gpu.launch(
      10'000, [](Index1D i, char, const Table& from, View<int> to) { to[i] = from.entries[i]; },
      'x', table, out);
  EXPECT_EQ(out.download(), ramp(10'000));
}

TEST_P(Launches, FindViewsAnywhereInTheArguments) {
  std::vector<Buffer<int>> buffers;
  std::pair<char, std::array<View<const int>, 200>> sources;
  for (int i = 0; i < 200; ++i) sources.second[i] = buffers.emplace_back(gpu.upload({i}));
  auto out = gpu.allocate<int>(200);
  gpu.launch(200, [sources, to = out.view()](Index1D i) { to[i] = sources.second[i][0]; });
  EXPECT_EQ(out.download(), ramp(200));
}

void write_then_read(Index1D /*i*/, View<int> a, View<int> b) {
  a[0] = 1;
  b[0] = 2;
  a[1] = a[0];
}

TEST_P(Launches, TellSharedBuffersFromDistinctOnes) {
  auto a = gpu.allocate<int>(2);
  auto b = gpu.allocate<int>(2);
  gpu.launch<write_then_read>(1, a, b);
  EXPECT_THAT(a.download(), ElementsAre(1, 1));
  gpu.launch<write_then_read>(1, a, a);
  EXPECT_THAT(a.download(), ElementsAre(2, 2));
}

TEST_P(Launches, TakeViewsOfAnyAlignment) {
  auto values = gpu.upload(ramp(8));
  auto sums = gpu.allocate<int>(5);
  for (int start = 0; start < 5; ++start) {
    gpu.launch(1, [in = values.view().subview(start), out = sums.view(), start](Index1D) {
      out[start] = in[0] + in[1] + in[2] + in[3];
    });
  }
  EXPECT_THAT(sums.download(), ElementsAre(6, 10, 14, 18, 22));
}

TEST_P(Launches, ComeFromSeveralThreadsAtOnce) {
  KILN_NEEDS_THREADS();
  std::array<std::vector<int>, 4> results;
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (std::vector<int>& result : results) {
    threads.emplace_back([&] {
      auto values = gpu.allocate<int>(500);
      for (int round = 0; round < 50; ++round) {
        gpu.launch<add>(500, values, 1);
        values = gpu.upload(values.download());
      }
      result = values.download();
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_THAT(results, Each(std::vector<int>(500, 50)));
}

}  // namespace
}  // namespace kiln::testing
