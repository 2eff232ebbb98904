// The types in which folds and sequences are made.
#include <chrono>
#include <cstdint>
#include <functional>
#include <kiln/algorithms.hpp>
#include <vector>

#include "support/backends.hpp"

namespace kiln::testing {
namespace {

using ::testing::ElementsAre;

template <class Element, class Initial>
using SumOf = decltype(reduce(std::declval<Accelerator&>(), View<Element>(), Initial()));

static_assert(std::same_as<SumOf<float, int>, float>);
static_assert(std::same_as<SumOf<float, double>, double>);
static_assert(std::same_as<SumOf<std::uint8_t, int>, int>);
static_assert(std::same_as<SumOf<std::uint8_t, std::uint8_t>, std::uint8_t>);
static_assert(std::same_as<SumOf<BFloat16, int>, float>);
static_assert(std::same_as<SumOf<std::chrono::seconds, std::chrono::milliseconds>,
                           std::chrono::milliseconds>);

using AlgorithmTypes = OnEachBackend;
KILN_ON_EACH_BACKEND(AlgorithmTypes);

TEST_P(AlgorithmTypes, AFoldIsAsWideAsItsInitialValue) {
  const auto values = gpu.upload(std::vector<int>(1000, 5'000'000));
  EXPECT_EQ(reduce(gpu, values, std::int64_t{1}), 5'000'000'001);
  EXPECT_EQ(run(transform_reduce_async(gpu, values, std::int64_t{0}, std::plus{}, std::identity{})),
            5'000'000'000);
}

TEST_P(AlgorithmTypes, HalvesAddUpInFloat) {
  auto values = gpu.upload(std::vector<Half>(5000, 1 + 0x1p-10F));
  EXPECT_EQ(reduce(gpu, values), 5000 + 5000 * 0x1p-10F);
  auto total = gpu.allocate<Half>(1);
  reduce_into(gpu, values, total);
  EXPECT_EQ(total.download().front(), 5004.0F);
  inclusive_scan(gpu, values, values);
  const std::vector<Half> sums = values.download();
  for (int i = 0; i < 5000; ++i)
    ASSERT_EQ(sums[i], Half(static_cast<float>(i + 1) * (1 + 0x1p-10F))) << i;
}

enum class Id : std::uint32_t {};

struct Cents {
  std::int64_t count;
  Cents(std::int64_t number) : count(number) {}
  operator std::int64_t() const { return count; }
};

TEST_P(AlgorithmTypes, SequencesOfWhatStandsForAnIntegerAreExact) {
  auto ids = gpu.allocate<Id>(2);
  sequence(gpu, ids, Id{100'000'001});
  EXPECT_THAT(ids.download(), ElementsAre(Id{100'000'001}, Id{100'000'002}));
  auto prices = gpu.allocate<Cents>(2);
  sequence(gpu, prices, 1LL << 60, 3);
  EXPECT_EQ(prices.download().back().count, (1LL << 60) + 3);
  auto ticks = gpu.allocate<std::chrono::seconds>(3);
  sequence(gpu, ticks, std::chrono::seconds(5), std::chrono::minutes(1));
  EXPECT_EQ(ticks.download().back().count(), 125);
}

TEST_P(AlgorithmTypes, KeysAndValuesOfAnyShapeMustNotOverlap) {
  auto table = gpu.upload(std::vector{5, 4, 3, 2, 1, 0, 9, 8}, Index2D{2, 4});
  const auto column = table.view().column(0);
  EXPECT_THAT([&] { sort_by_key(gpu, column.subview(0, 3), column.subview(1, 3)); },
              throws<InvalidArgument>("overlap"));
  sort_by_key(gpu, column, table.view().column(1));
  EXPECT_THAT(table.download(), ElementsAre(1, 0, 3, 2, 5, 4, 9, 8));
}

}  // namespace
}  // namespace kiln::testing
