// Sorts. Their kernels depend on the sizes of a key and a value, and are compiled again for each
// kind of key and order.
#include <array>
#include <cstdint>
#include <limits>
#include <vector>

#include "conformance/algorithms/properties.hpp"
#include "support/slow_tests.hpp"

namespace kiln::testing {
namespace {

/// Random bits, among which every third is a number with a special place in the order.
template <class Key>
std::vector<Key> awkward_floats(int count) {
  using Limits = std::numeric_limits<Key>;
  const std::array special{Key(0),        Limits::infinity(),   Limits::quiet_NaN(),
                           Limits::max(), Limits::denorm_min(), Key(1)};
  std::vector<Key> keys = random_elements<Key>(count);
  Random random;
  for (int index = 0; index < count; index += 3) {
    const Key key = special[random() % special.size()];
    keys[index] = random() % 2 == 0 ? key : -key;
  }
  return keys;
}

template <class Key>
std::vector<Key> keys_of(int count, Distribution distribution) {
  return arranged(random_elements<Key>(count), distribution, ComesBefore<Key>{});
}

using Sorts = OnEachBackend;
KILN_ON_EACH_BACKEND(Sorts);

TEST_P(Sorts, OrderKeysAtEverySize) {
  for (const int size : all_sizes(gpu)) {
    expect_sort(gpu, random_elements<int>(size), Order::ascending, aligned_offset);
  }
  for (const Distribution distribution : all_distributions) {
    expect_sort(gpu, keys_of<int>(some_sizes(gpu).back(), distribution), Order::ascending,
                aligned_offset);
  }
}

TEST_P(Sorts, AreStableForEachDistribution) {
  for (const int size : all_sizes(gpu)) {
    expect_sort_by_key<int>(gpu, keys_of<std::uint32_t>(size, Distribution::few_values),
                            Order::descending, aligned_offset);
  }
  for (const Distribution distribution : all_distributions) {
    expect_sort_by_key<int>(gpu, keys_of<std::uint32_t>(some_sizes(gpu).back(), distribution),
                            Order::descending, aligned_offset);
  }
}

TEST_P(Sorts, TakeZerosAsEqualAndPutNansLast) {
  KILN_SLOW_IN_SOFTWARE_IF(in_page);
  for (const int size : some_sizes(gpu)) {
    expect_sort(gpu, awkward_floats<float>(size), Order::descending, odd_offset);
    expect_sort(gpu, awkward_floats<Half>(size), Order::ascending, odd_offset);
  }
}

TEST_P(Sorts, TakeKeysOfEightBytes) {
  KILN_SLOW_IN_SOFTWARE_IF(in_page);
  for (const int size : some_sizes(gpu)) {
    expect_sort(gpu, random_elements<std::int64_t>(size), Order::descending, odd_offset);
    expect_sort(gpu, awkward_floats<double>(size), Order::ascending, odd_offset);
  }
}

TEST_P(Sorts, CarryValuesOfOddSizes) {
  KILN_SLOW_IN_SOFTWARE_IF(in_page);
  for (const int size : some_sizes(gpu)) {
    expect_sort_by_key<ThreeBytes>(gpu, random_elements<std::int8_t>(size), Order::ascending,
                                   odd_offset);
    expect_sort_by_key<HundredBytes>(gpu, random_elements<std::uint16_t>(size), Order::descending,
                                     odd_offset);
  }
}

TEST_P(Sorts, TakeTwoColumnsOfOneMatrix) {
  constexpr int rows = 1001;
  std::vector<std::uint32_t> cells = random_elements<std::uint32_t>(3 * rows);
  Guarded<std::uint32_t> matrix(gpu, cells, odd_offset);
  sort_by_key(gpu, matrix.view().strided(3), matrix.view().subview(1).strided(3),
              Order::descending);

  const std::vector<std::uint32_t> before = cells;
  std::vector<std::uint32_t> keys(rows);
  for (int row = 0; row < rows; ++row) keys[row] = cells[3 * row];
  const std::vector<int> indices = sorted_indices(keys, Order::descending);
  for (int row = 0; row < rows; ++row) std::copy_n(&before[3 * indices[row]], 2, &cells[3 * row]);
  EXPECT_TRUE(matrix.holds(cells));
}

TEST_P(Sorts, NeedLittleMoreScratchThanTheirInput) {
  if (detail::tuning_for(gpu.device()).form == detail::Form::passes) {
    GTEST_SKIP() << "a sort in passes keeps indices too";
  }
  constexpr std::int64_t constant = 1 << 20;
  constexpr std::int64_t bytes = 1 << 26;
  auto first = gpu.allocate_for_overwrite<int>(bytes / 4);
  auto second = gpu.allocate_for_overwrite<int>(bytes / 4);
  const auto needed = [&](auto calls) { return scratch_bytes(gpu, calls) - constant; };
  EXPECT_LE(needed([&](Workspace on) { sort(on, first); }), 1.1 * bytes);
  EXPECT_LE(needed([&](Workspace on) { sort(on, first.view().cast<Half>()); }), 1.1 * bytes);
  EXPECT_LE(needed([&](Workspace on) { sort(on, first.view().cast<double>()); }), 1.1 * bytes);
  EXPECT_LE(needed([&](Workspace on) { sort_by_key(on, first, second); }), 2.2 * bytes);
}

TEST_P(Sorts, RunOnAStreamInTheCallersScratch) {
  const auto keys = random_elements<int>(5003);
  Stream stream = gpu.create_stream();
  auto untouched = stream.upload(keys);
  const std::int64_t bytes = scratch_bytes(stream, [&](Workspace on) { sort(on, untouched); });
  Guarded<std::byte> scratch(stream, random_elements<std::byte>(static_cast<int>(bytes)),
                             odd_offset);

  EXPECT_THAT([&] { sort({stream, scratch.view().subview(1)}, untouched); },
              throws<InvalidArgument>("sort", std::to_string(bytes), std::to_string(bytes - 1)));
  EXPECT_TRUE(same_bytes(untouched.download(), keys));

  expect_sort({stream, scratch.view()}, keys, Order::ascending, aligned_offset);
  EXPECT_TRUE(scratch.holds(stream.download(scratch.view())));  // Which leaves the guards to check.
}

TEST_P(Sorts, RefuseValuesThatDoNotMatchTheKeys) {
  auto data = gpu.allocate<int>(10);
  const View<int> all = data.view();
  EXPECT_THAT([&] { sort_by_key(gpu, all.subview(0, 4), all.subview(4)); },
              throws<InvalidArgument>("sort_by_key", "4", "6"));
  EXPECT_THAT([&] { sort_by_key(gpu, all.subview(0, 6), all.subview(4)); },
              throws<InvalidArgument>("overlap"));
}

}  // namespace
}  // namespace kiln::testing
