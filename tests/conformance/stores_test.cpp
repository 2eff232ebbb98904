// Stores of each kind, and to each place, with no cooperation. A device whose threads can write
// only their own pixel, or only whole words, has to work for these.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include "support/backends.hpp"
#include "support/slow_tests.hpp"

namespace kiln::testing {
namespace {

template <class T>
std::vector<T> random_values(std::size_t count) {
  std::mt19937 random(count);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(random());
  return values;
}

class Stores : public OnEachBackend {
 protected:
  /// Runs `thread(index, data)` over random elements, on the device and on the host.
  template <class T = std::uint32_t>
  void expect_same_as_host(int threads, std::size_t elements, auto thread) {
    std::vector<T> expected = random_values<T>(elements);
    auto data = gpu.upload(expected);
    gpu.launch(threads, [thread, all = data.view()](Index1D i) { thread(i, all.data()); });
    for (int i = 0; i < threads; ++i) thread(i, expected.data());
    const std::vector<T> actual = data.download();
    const auto difference = std::ranges::mismatch(actual, expected).in1 - actual.begin();
    EXPECT_EQ(difference, std::ssize(actual)) << "is the first element that differs";
  }
};
KILN_ON_EACH_BACKEND(Stores);

TEST_P(Stores, AtTheOwnIndexLeaveTheRestAlone) {
  expect_same_as_host(20'000, 30'011, [](int i, std::uint32_t* data) {
    if (data[i + 77] % 3 != 0) data[i + 77] *= 5;
  });
  expect_same_as_host(20'000, 60'001, [](int i, std::uint32_t* data) { data[3 * i + 1] = i; });
  expect_same_as_host(9, 9, [](int i, std::uint32_t* data) {
    if (i > 0) data[i - 1] = i;
  });
}

TEST_P(Stores, OfOneKernelMayBeNeatInOneLaunchAndNotInTheNext) {
  constexpr int count = 30'000;
  auto data = gpu.allocate<int>(count);
  for (const auto [first, step] : {std::array{0, 1}, std::array{count - 1, -1}}) {
    gpu.launch(count, [=, all = data.view()](Index1D i) { all[first + step * i] += i * step; });
  }
  const std::vector<int> result = data.download();
  for (int i = 0; i < count; ++i) ASSERT_EQ(result[i], 2 * i - (count - 1)) << i;
}

TEST_P(Stores, ToTwoBuffersEachSeeTheOtherAsItWas) {
  const std::vector<int> before = random_values<int>(20'000);
  auto a = gpu.upload(before);
  auto b = gpu.allocate<int>(before.size());
  gpu.launch(
      before.size(), [](Index1D i, View<int> x, View<int> y) { std::swap(x[i], y[i]); }, a, b);
  EXPECT_EQ(b.download(), before);
  EXPECT_EQ(a.download(), std::vector<int>(before.size()));
}

TEST_P(Stores, GoAnywhere) {
  constexpr int count = 300'007;  // A prime, and more than one log holds on WebGL.
  expect_same_as_host(
      count, count, [](int i, std::uint32_t* data) { data[std::uint32_t{4099} * i % count] ^= i; });
}

TEST_P(Stores, GoToABufferChosenAtRunTime) {
  auto even = gpu.allocate<int>(50);
  auto odd = gpu.allocate<int>(50);
  gpu.launch(
      100, [](Index1D i, View<int> a, View<int> b) { (i % 2 == 0 ? a : b)[49 - i / 2] = i; }, even,
      odd);
  EXPECT_EQ(even.download().front(), 98);
  EXPECT_EQ(odd.download().back(), 1);
}

TEST_P(Stores, InLoopsMayBeManyInSomeThreads) {
  expect_same_as_host(500, 500 * 300, [](int i, std::uint32_t* data) {
    for (int k = 0; k < (i == 321 ? 300 : i % 7); ++k) data[i * 300 + k] += k;
  });
}

TEST_P(Stores, OfOneThreadMayFillABuffer) {
  expect_same_as_host(1, 10'001, [](int /*i*/, std::uint32_t* data) {
    for (std::uint32_t k = 0; k < 10'000; ++k) data[k] = k * k;
  });
}

TEST_P(Stores, AreReadBackByTheirThread) {
  expect_same_as_host(64, 64 * 24, [](int i, std::uint32_t* data) {
    std::uint32_t* row = data + i * 24;
    for (int next = 1; next < 24 - i % 2; ++next) {
      for (int at = next; at > 0 && row[at] < row[at - 1]; --at) std::swap(row[at], row[at - 1]);
    }
  });
  expect_same_as_host(1000, 1000 * 8, [](int i, std::uint32_t* data) {
    std::uint32_t* row = data + i * 8;
    row[row[0] % 8] = i;
    row[7] += row[row[1] % 8];
  });
}

TEST_P(Stores, OfBytesKeepTheirNeighbours) {
  expect_same_as_host<std::uint8_t>(10'001, 10'007, [](int i, std::uint8_t* data) {
    if (i % 5 != 0) data[i + 3] += static_cast<std::uint8_t>(i);
  });
  expect_same_as_host<std::uint8_t>(1000, 1000 * 15 + 2, [](int i, std::uint8_t* data) {
    std::uint8_t* own = data + i * 15 + 1;
    const std::uint64_t wide = 0x0102'0304'0506'0708U * i;
    std::memcpy(own + own[14] % 4, &wide, sizeof wide);
    std::uint16_t part = 0;
    std::memcpy(&part, own + own[13] % 9, sizeof part);
    std::memcpy(own + 11, &part, sizeof part);
  });
}

TEST_P(Stores, OfBytesThatFillAWordMayBeJoined) {
  expect_same_as_host<std::uint8_t>(1000, 1000 * 12, [](int i, std::uint8_t* data) {
    std::uint8_t* own = data + i * 12;
    const std::array<int, 3> old{own[0], own[1], own[2]};
    own[3] = 255;
    own[1] = old[2] * 3;
    own[0] = old[1] - 200;
    own[2] = old[0] + i;
    own[5] = own[6] = own[7] = own[8] = i;
  });
}

TEST_P(Stores, OfTheSameByteByManyThreadsSetIt) {
  auto flags = gpu.allocate<std::uint8_t>(7);
  gpu.launch(5000, [all = flags.view()](Index1D i) { all[i % 3 * 2] = 0xA5; });
  EXPECT_THAT(flags.download(), ::testing::ElementsAre(0xA5, 0, 0xA5, 0, 0xA5, 0, 0));
}

TEST_P(Stores, FollowTheIndicesOfGroups) {
  auto places = gpu.allocate<int>(Index2D{12, 10});
  gpu.launch(Groups{.count = Index2D{3, 5}, .size = Index2D{4, 2}}, [all = places.view()] {
    all[{grid::global_index().x, grid::global_index().y}] =
        grid::index().y * 1000 + grid::size().x * 100 + grid::index().x * 10 +
        group::linear_index();
  });
  EXPECT_EQ(places.download()[7 * 12 + 9], 3325);
}

struct Tally {
  std::uint32_t sum = 7;
  std::int32_t least = 0;
  std::int32_t most = -5;
  std::uint32_t least_bits = ~0U;
  std::uint32_t most_bits = 3;
  std::uint32_t plain = 0;

  bool operator==(const Tally&) const = default;
};

TEST_P(Stores, ThatReduceAreExact) {
  KILN_NEEDS(Feature::atomic_reductions);
  KILN_SLOW_IN_SOFTWARE_IF(in_page && GetParam() == Backend::webgl);
  const std::vector<std::uint32_t> values = random_values<std::uint32_t>(70'000);
  std::vector<Tally> expected(3);
  auto tallies = gpu.upload(expected);
  gpu.launch(
      values.size(),
      [](Index1D i, View<const std::uint32_t> in, View<Tally> out) {
        Tally& tally = out[i < 10 ? i % 2 : 2];
        atomic::add(tally.sum, in[i] | 0xFF);
        atomic::min(tally.least, static_cast<std::int32_t>(in[i]));
        atomic::max(tally.most, static_cast<std::int32_t>(in[i]));
        atomic::min(tally.least_bits, in[i]);
        atomic::max(tally.most_bits, in[i]);
        if (i == 1) tally.plain = 9;
      },
      gpu.upload(values), tallies);
  for (int i = 0; const std::uint32_t value : values) {
    Tally& tally = expected[i < 10 ? i % 2 : 2];
    tally.sum += value | 0xFF;
    tally.least = std::min(tally.least, static_cast<std::int32_t>(value));
    tally.most = std::max(tally.most, static_cast<std::int32_t>(value));
    tally.least_bits = std::min(tally.least_bits, value);
    tally.most_bits = std::max(tally.most_bits, value);
    if (i++ == 1) tally.plain = 9;
  }
  EXPECT_EQ(tallies.download(), expected);
}

TEST_P(Stores, KeepTheirOrderAmongAThreadsReductions) {
  KILN_NEEDS(Feature::atomic_reductions);
  auto cells = gpu.upload<int>({1, 1, 1, 1, 1, 1});
  gpu.launch(1, [all = cells.view(), zero = 0](Index1D) {
    atomic::add(all[zero], 5);
    all[0] *= 2;
    atomic::max(all[1], 9);
    atomic::add(all[1], -4);
    all[2] = 3;
    atomic::min(all[zero + 2], -3);
    all[3] = all[zero + 1];
  });
  EXPECT_THAT(cells.download(), ::testing::ElementsAre(12, 5, -3, 5, 1, 1));
}

TEST_P(Stores, ThatAddWideNumbersNeedNoWideAtomics) {
  KILN_NEEDS(Feature::atomics);
  const auto operand = [](int i) { return std::uint64_t{0x9E37'79B9'7F4A'7C15} * i >> i % 40; };
  auto totals = gpu.upload<std::uint64_t>({1, 0, 0, ~std::uint64_t{0}});
  const auto contribute = [=, all = totals.view()](Index1D i) {
    atomic::add(all[0], operand(i));
    atomic::bit_xor(all[1], operand(i));
    atomic::bit_or(all[2], std::uint64_t{1} << (i % 32 * 2));
    atomic::bit_and(all[3], ~(std::uint64_t{1} << (i % 32 * 2)));
  };
  EXPECT_THAT(Requirements::of(contribute).features, ::testing::ElementsAre(Feature::atomics));
  gpu.launch(10'000, contribute);
  std::uint64_t sum = 1;
  std::uint64_t bits = 0;
  for (int i = 0; i < 10'000; ++i) {
    sum += operand(i);
    bits ^= operand(i);
  }
  EXPECT_THAT(totals.download(),
              ::testing::ElementsAre(sum, bits, 0x5555'5555'5555'5555, 0xAAAA'AAAA'AAAA'AAAA));
}

}  // namespace
}  // namespace kiln::testing
