// Sorts by comparison, of rows and of segments, merges, bounds and top_k. Each pair of a key's type
// and a comparison has kernels of its own, so the tests that run everywhere share few.
#include "conformance/algorithms/ordering.hpp"

#include <cstdint>
#include <functional>
#include <kiln/recording.hpp>
#include <limits>
#include <set>
#include <vector>

#include "support/slow_tests.hpp"

namespace kiln::testing {
namespace {

template <class Value = int, class Key>
void expect_sorted_by(Workspace on, const std::vector<Key>& keys, auto before, auto on_host) {
  GuardedPairs<Key, Value> data(on.queue(), keys);
  sort_by_key(on, data.keys(), data.values(), before);
  data.expect(stable_order(keys, on_host));
}

template <class Value = int, class Key>
void expect_merged(Workspace on, const std::vector<Key>& left_keys,
                   const std::vector<Key>& right_keys, auto before, auto on_host) {
  GuardedPairs<Key, Value> left(on.queue(), stably_sorted(left_keys, on_host), 1);
  GuardedPairs<Key, Value> right(on.queue(), stably_sorted(right_keys, on_host), 2);
  const std::vector<Key> keys = joined(left.host_keys, right.host_keys);
  GuardedPairs<Key, Value> out(on.queue(), keys, 3);
  merge_by_key(on, left.keys(), left.values(), right.keys(), right.values(), out.keys(),
               out.values(), before);
  out.expect(keys, joined(left.host_values, right.host_values), stable_order(keys, on_host));
}

template <class Value = int, class Key>
void expect_top(Workspace on, const std::vector<Key>& keys, int k, auto before, auto on_host) {
  GuardedPairs<Key, Value> in(on.queue(), keys);
  GuardedPairs<Key, Value> out(on.queue(), random_elements<Key>(k));
  top_k_by_key(on, in.keys(), in.values(), out.keys(), out.values(), before);
  std::vector<int> places = stable_order(keys, on_host);
  places.resize(k);
  out.expect(keys, in.host_values, places);
  in.expect(stable_order(keys, {}, on_host));
}

/// Few values, among which are zeros, subnormals and NaNs of both signs.
template <class Float = float>
std::vector<Float> awkward_numbers(int count) {
  using Limits = std::numeric_limits<Float>;
  std::vector<Float> keys = random_numbers<Float>(count, -9, 9);
  for (int index = 0; index < count; ++index) {
    Float& key = keys[index];
    key = key == 9 ? Limits::quiet_NaN() : key == 8 ? Limits::denorm_min() : key;
    if (index % 2 == 0) key = -key;
  }
  return keys;
}

class Ordering : public InEachForm {
 protected:
  const Ranks ranks{gpu};
  const ByTable before = ranks.on_device();
};
KILN_ON_EACH_BACKEND(Ordering);

// --- Sorts ---------------------------------------------------------------------------------------

TEST_P(Ordering, SortsStablyByAComparison) {
  for_each_form([&](Workspace on) {
    for (const int size : sizes()) expect_sorted_by(on, Ranks::draw(size), before, Ranks::on_host);
    for (const Distribution distribution : all_distributions) {
      expect_sorted_by(on, Ranks::draw(many(), distribution), before, Ranks::on_host);
    }
  });
}

TEST_P(Ordering, SortsKeysAlone) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  for_each_form([&](Workspace on) {
    for (const int size : sizes()) {
      const auto keys = random_elements<Affine>(size);
      Guarded<Affine> data(gpu, keys, aligned_offset);
      sort(on, data.view(), ByFewBits{});
      EXPECT_TRUE(data.holds(stably_sorted(keys, ByFewBits{})));
    }
  });
}

TEST_P(Ordering, SortsNumbersByLessOrGreaterAsByAnOrder) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  const std::vector<float> keys = awkward_numbers(many());
  expect_sorted_by(gpu, keys, std::less{}, ComesBefore<float>{Order::ascending});
  expect_sorted_by(gpu, keys, std::ranges::greater{}, ComesBefore<float>{Order::descending});
}

TEST_P(Ordering, SortsKeysThatAreInOrderButForOne) {
  if (detail::tuning_for(gpu.device()).form != detail::Form::chunks) {
    GTEST_SKIP() << "only the host's cores look for keys that are already in order";
  }
  const int chunk = detail::tuning_for(gpu.device()).chunks.unit;
  for (const int place : {0, 1, 1024, chunk - 1, chunk, 2 * chunk - 1}) {
    std::vector<std::int8_t> keys(2 * chunk, 5);
    keys[place] = -5;
    expect_sort_by_key<int>(gpu, keys, Order::ascending, odd_offset);
  }
}

TEST_P(Ordering, SortsEachRow) {
  for_each_form([&](Workspace on) {
    for (const auto [length, rows] :
         {Index2D{0, 3}, {5, 0}, {1, 4}, {2, 300}, {45, 31}, {many() / 3, 3}}) {
      GuardedPairs<int> data(gpu, Ranks::draw(length * rows));
      sort_rows_by_key(on, data.keys().as_2d({length, rows}), data.values(), before);
      Offsets offsets;
      for (int row = 0; row <= rows; ++row) offsets.push_back(row * length);
      data.expect(stable_order(data.host_keys, offsets, Ranks::on_host));
    }
  });
}

TEST_P(Ordering, SortsSomeColumnsOfAMatrix) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  constexpr int columns = 7;
  constexpr int rows = 301;
  std::vector<float> cells = awkward_numbers(columns * rows);
  Guarded<float> matrix(gpu, cells, odd_offset);
  sort_rows(gpu, matrix.view().as_2d({columns, rows}).subview({2, 0}, {4, rows}).transposed(),
            Order::descending);
  for (int x = 2; x < 6; ++x) {
    std::vector<float> column(rows);
    for (int y = 0; y < rows; ++y) column[y] = cells[y * columns + x];
    column = stably_sorted(column, ComesBefore<float>{Order::descending});
    for (int y = 0; y < rows; ++y) cells[y * columns + x] = column[y];
  }
  EXPECT_TRUE(matrix.holds(cells));
}

TEST_P(Ordering, SortsSegmentsOfAnyLengths) {
  for_each_form([&](Workspace on) {
    for (const Offsets& offsets : joined(awkward_offsets(many()), awkward_offsets(100, 9))) {
      GuardedPairs<int> data(gpu, Ranks::draw(offsets.front() == 0 ? many() : 107));
      sort_segments_by_key(on, data.keys(), data.values(), gpu.upload(offsets), before);
      data.expect(stable_order(data.host_keys, offsets, Ranks::on_host));
    }
  });
}

TEST_P(Ordering, SortsSegmentsWhoseOffsetsLieAmongTheKeys) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  std::vector<std::uint8_t> keys = random_elements<std::uint8_t>(255);
  const Offsets offsets{1, 130, 130, 131, 254};
  for (std::size_t at = 0; at < offsets.size(); ++at) keys[2 * at] = offsets[at];
  for_each_form([&](Workspace on) {
    Guarded<std::uint8_t> data(gpu, keys, odd_offset);
    sort_segments(on, data.view(), data.view().subview(0, 2 * offsets.size()).strided(2));
    EXPECT_TRUE(data.holds(gathered(keys, stable_order(keys, offsets, std::less{}))));
  });
}

TEST_P(Ordering, FaultsAtBadOffsets) {
  constexpr int size = 1000;
  constexpr int most = std::numeric_limits<int>::max();
  for_each_form([&](Workspace on) {
    for (const Offsets& offsets : std::vector<Offsets>{{0, 900, 899, size},
                                                       {0, size, 0, size, 0, size},
                                                       {-1, 500},
                                                       {0, size + 1},
                                                       {0, most, -most, size},
                                                       {size + 1}}) {
      GuardedPairs<int> data(gpu, Ranks::draw(size));
      const auto on_device = gpu.upload(offsets);
      EXPECT_THAT(
          [&] {
            sort_segments_by_key(on, data.keys(), data.values(), on_device, before);
            gpu.synchronize();
          },
          throws<KernelFault>("offset"));
      data.expect(stable_order(data.host_keys, {}, Ranks::on_host));
    }
  });
}

// --- Merges --------------------------------------------------------------------------------------

TEST_P(Ordering, MergesStably) {
  for_each_form([&](Workspace on) {
    for (const auto [left, right] : {Index2D{0, 0},
                                     {0, 5},
                                     {5, 0},
                                     {1, 1},
                                     {191, 1},
                                     {384, 385},
                                     {2, many()},
                                     {many(), 3},
                                     {many(), many() - 7}}) {
      expect_merged(on, Ranks::draw(left), Ranks::draw(right), before, Ranks::on_host);
    }
    const std::vector<int> equal(many(), 4);
    const std::vector<int> earlier = random_numbers(many(), 6, 100);
    expect_merged(on, equal, equal, before, Ranks::on_host);
    expect_merged(on, equal, earlier, before, Ranks::on_host);
    expect_merged(on, earlier, equal, before, Ranks::on_host);
  });
}

TEST_P(Ordering, MergesByAnOrder) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  expect_merged(gpu, awkward_numbers<double>(many()), awkward_numbers<double>(300),
                Order::ascending, ComesBefore<double>{});
}

TEST_P(Ordering, MergesIntoItsOwnInputs) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  const int middle = many() / 3;
  std::vector<int> keys = random_elements<int>(many());
  keys = gathered(keys, stable_order(keys, {0, middle, many()}, std::less{}));
  Guarded<int> data(gpu, keys, odd_offset);
  merge(gpu, data.view().subview(0, middle), data.view().subview(middle), data.view());
  EXPECT_TRUE(data.holds(stably_sorted(keys, std::less{})));

  // The even places and the odd ones, into the same memory taken column by column.
  std::vector<int> cells{1, 2, 4, 3, 5, 9};
  auto matrix = gpu.upload(cells);
  merge(gpu, matrix.view().strided(2), matrix.view().subview(1).strided(2),
        matrix.view().as_2d({3, 2}).transposed());
  EXPECT_EQ(matrix.download(), (std::vector{1, 3, 5, 2, 4, 9}));
}

// --- Bounds --------------------------------------------------------------------------------------

TEST_P(Ordering, FindsBounds) {
  const std::vector<int> keys = Ranks::draw(1001);
  const auto sought = gpu.upload(keys);
  for (const int size : {0, 1, 2, 7, 64, many()}) {
    const std::vector<int> sorted = Ranks::draw(size, Distribution::sorted);
    std::vector<int> lower;
    std::vector<std::int64_t> upper;
    for (const int key : keys) {
      const auto equal = std::ranges::equal_range(sorted, key, Ranks::on_host);
      lower.push_back(static_cast<int>(equal.begin() - sorted.begin()));
      upper.push_back(equal.end() - sorted.begin());
    }
    const auto elements = gpu.upload(sorted);
    Guarded<int> in_place(gpu, keys, odd_offset);
    Guarded<std::int64_t> wide(gpu, random_elements<std::int64_t>(1001), odd_offset);
    lower_bound(gpu, elements, in_place.view(), in_place.view(), before);
    upper_bound(gpu, elements, sought, wide.view(), before);
    EXPECT_TRUE(in_place.holds(lower));
    EXPECT_TRUE(wide.holds(upper));
  }
}

TEST_P(Ordering, FindsBoundsOfOtherTypesAndByAnOrder) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  auto places = gpu.allocate<std::uint8_t>(3);
  const auto maps = gpu.upload(std::vector<Affine>{{0, 1}, {9, 9}, {0, 3}, {9, 0}, {0, 3}});
  lower_bound(gpu, maps.view().strided(2), gpu.upload({0U, 3U, 4U}), places,
              [](const Affine& map, std::uint32_t shift) { return map.shift < shift; });
  EXPECT_EQ(places.download(), (std::vector<std::uint8_t>{0, 1, 3}));

  upper_bound(gpu, gpu.upload({2.0F, -0.0F, 0.0F, -1.0F, NAN}), gpu.upload({0.0F, -NAN, -5.0F}),
              places, Order::descending);
  EXPECT_EQ(places.download(), (std::vector<std::uint8_t>{3, 5, 4}));
}

// --- Top k ---------------------------------------------------------------------------------------

TEST_P(Ordering, FindsTheTopWithTiesByPlace) {
  for_each_form([&](Workspace on) {
    for (const int k : {0, 1, 5, many() / 16, many() / 15, many()}) {
      expect_top(on, Ranks::draw(many()), k, before, Ranks::on_host);
    }
    expect_top(on, Ranks::draw(1), 1, before, Ranks::on_host);
    expect_top(on, Ranks::draw(40'001), 2, before, Ranks::on_host);  // Long blocks.
    for (const Distribution distribution : all_distributions) {
      expect_top(on, Ranks::draw(many(), distribution), 33, before, Ranks::on_host);
    }
  });
}

TEST_P(Ordering, FindsTheGreatestAndTheirPlacesInTheInputsOwnMemory) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  constexpr int k = 40;
  std::vector<float> keys = awkward_numbers(many());
  std::vector<int> expected = stable_order(keys, ComesBefore<float>{Order::descending});
  expected.resize(k);
  Guarded<float> data(gpu, keys, odd_offset);
  auto greatest = gpu.allocate<float>(k);
  Guarded<int> places(gpu, std::vector<int>(k), odd_offset);
  top_k(gpu, data.view(), greatest);
  top_k_with_places(gpu, data.view(), data.view().subview(0, k), places.view());
  EXPECT_TRUE(same_bytes(greatest.download(), gathered(keys, expected)));
  EXPECT_TRUE(places.holds(expected));
  std::ranges::copy(gathered(keys, expected), keys.begin());
  EXPECT_TRUE(data.holds(keys));
}

// --- All of them ---------------------------------------------------------------------------------

template <class Key, class Value>
void expect_each_algorithm(Workspace on, int size) {
  const auto keys = random_elements<Key>(size);
  expect_sorted_by<Value>(on, keys, ByFewBits{}, ByFewBits{});
  expect_merged<Value>(on, keys, random_elements<Key>(size / 3), ByFewBits{}, ByFewBits{});
  expect_top<Value>(on, keys, 9, ByFewBits{}, ByFewBits{});

  const Offsets offsets{2, 9, 9, 200, size - 1};
  GuardedPairs<Key, Value> data(on.queue(), keys);
  sort_segments_by_key(on, data.keys(), data.values(), on.queue().upload(offsets), ByFewBits{});
  data.expect(stable_order(keys, offsets, ByFewBits{}));
}

TEST_P(Ordering, TakesSmallKeysWithLargeValues) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  for_each_form([&](Workspace on) { expect_each_algorithm<ThreeBytes, HundredBytes>(on, many()); });
}

TEST_P(Ordering, TakesLargeKeysWithSmallValues) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  expect_each_algorithm<HundredBytes, ThreeBytes>(gpu, many());
}

/// The keys are numbered by their values, so each pair shows where it came from.
class Unruly {
 public:
  Unruly(Queue& queue, int size)
      : queue_(queue),
        host_keys_(Ranks::draw(size)),
        keys_(queue, host_keys_, odd_offset),
        values_(queue, numbers(size), odd_offset) {}

  View<int> keys() { return keys_.view(); }
  View<int> values() { return values_.view(); }

  /// Expects whole pairs of `source`, and that the guards are as they were.
  void expect_pairs_of(const Unruly& source, bool each_once) {
    const std::vector<int> places = queue_.download(values());
    const auto is_place = [&](int place) { return place >= 0 && place < source.size(); };
    ASSERT_TRUE(std::ranges::all_of(places, is_place));
    EXPECT_TRUE(keys_.holds(gathered(source.host_keys_, places)));
    EXPECT_TRUE(values_.holds(places));
    if (each_once) EXPECT_EQ(std::set(places.begin(), places.end()).size(), places.size());
  }

 private:
  int size() const { return static_cast<int>(host_keys_.size()); }

  static std::vector<int> numbers(int size) {
    std::vector<int> all(size);
    std::iota(all.begin(), all.end(), 0);
    return all;
  }

  Queue& queue_;
  std::vector<int> host_keys_;
  Guarded<int> keys_, values_;
};

TEST_P(Ordering, SurvivesAnInconsistentComparison) {
  const Ranks with_nans(gpu, true);
  const auto offsets = gpu.upload(Offsets{1, 3, 70, many() / 2, many()});
  for_each_form([&](Workspace on) {
    const bool keeps_all = form() == detail::Form::chunks;
    for (const ByTable& lying : {with_nans.on_device(), ranks.on_device(ByTable::Answer::always),
                                 ranks.on_device(ByTable::Answer::at_random)}) {
      Unruly sorted(gpu, many());
      sort_by_key(on, sorted.keys(), sorted.values(), lying);
      sorted.expect_pairs_of(sorted, keeps_all);

      Unruly segments(gpu, many());
      sort_segments_by_key(on, segments.keys(), segments.values(), offsets, lying);
      segments.expect_pairs_of(segments, keeps_all);

      Unruly in(gpu, many());
      Unruly merged(gpu, many());
      merge_by_key(on, in.keys().subview(0, 1000), in.values().subview(0, 1000),
                   in.keys().subview(1000), in.values().subview(1000), merged.keys(),
                   merged.values(), lying);
      merged.expect_pairs_of(in, keeps_all);

      Unruly top(gpu, 33);
      top_k_by_key(on, in.keys(), in.values(), top.keys(), top.values(), lying);
      top.expect_pairs_of(in, keeps_all);

      Guarded<int> places(gpu, Ranks::draw(1001), odd_offset);
      lower_bound(on, gpu.upload(Ranks::draw(77)), places.view(), places.view(), lying);
      EXPECT_THAT(gpu.download(places.view()),
                  ::testing::Each(::testing::AllOf(::testing::Ge(0), ::testing::Le(77))));
    }
  });
}

TEST_P(Ordering, IsRecordedAndRunsInTheCallersScratch) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  const Offsets offsets{0, 5, many() / 2, many()};
  const auto on_device = gpu.upload(offsets);
  GuardedPairs<int> data(gpu, Ranks::draw(many()));
  GuardedPairs<int> top(gpu, Ranks::draw(5));
  const auto steps = [&](Workspace on) {
    sort_segments_by_key(on, data.keys(), data.values(), on_device, before);
    top_k_by_key(on, data.keys(), data.values(), top.keys(), top.values(), before);
  };
  const auto bytes = static_cast<int>(scratch_bytes(gpu, steps));
  Guarded<std::byte> scratch(gpu, random_elements<std::byte>(bytes), odd_offset);
  Recording<> recording = record(gpu, [&] { steps({gpu, scratch.view()}); });
  data.expect(stable_order(data.host_keys, {}, Ranks::on_host));  // Nothing has run.

  std::vector<int> first = stable_order(data.host_keys, Ranks::on_host);
  first.resize(5);
  for (int replay = 0; replay < 2; ++replay) {
    gpu.copy(data.host_keys, data.keys());
    gpu.copy(data.host_values, data.values());
    recording.replay();
    data.expect(stable_order(data.host_keys, offsets, Ranks::on_host));
    top.expect(data.host_keys, data.host_values, first);
  }
  EXPECT_TRUE(scratch.holds(gpu.download(scratch.view())));  // Which leaves the guards to check.
}

TEST_P(Ordering, RefusesViewsThatDoNotMatch) {
  auto data = gpu.allocate<int>(300);
  const auto part = [&](int first, int count) { return data.view().subview(first, count); };
  const auto bytes = data.view().cast<std::uint8_t>().subview(0, 2);
  EXPECT_THAT([&] { merge(gpu, part(0, 4), part(4, 3), part(10, 8)); },
              throws<InvalidArgument>("merge", "8", "7"));
  EXPECT_THAT(
      [&] {
        merge_by_key(gpu, part(0, 2), part(2, 2), part(4, 2), part(6, 2), part(10, 4), part(13, 4),
                     before);
      },
      throws<InvalidArgument>("merge_by_key", "overlap"));
  EXPECT_THAT([&] { lower_bound(gpu, part(0, 4), part(4, 3), part(10, 2), before); },
              throws<InvalidArgument>("lower_bound", "3", "2"));
  EXPECT_THAT([&] { upper_bound(gpu, part(0, 256), part(260, 2), bytes, before); },
              throws<InvalidArgument>("upper_bound", "256"));
  EXPECT_THAT([&] { top_k_by_key(gpu, part(0, 4), part(4, 4), part(10, 5), part(20, 5), before); },
              throws<InvalidArgument>("top_k_by_key", "5", "4"));
  EXPECT_THAT([&] { top_k_with_places(gpu, part(10, 257), part(4, 2), bytes, before); },
              throws<InvalidArgument>("top_k_with_places", "257"));
  EXPECT_THAT([&] { sort_rows_by_key(gpu, part(0, 6).as_2d({3, 2}), part(6, 5), before); },
              throws<InvalidArgument>("sort_rows_by_key", "5"));
  EXPECT_THAT([&] { sort_segments_by_key(gpu, part(0, 4), part(4, 4), part(9, 0), before); },
              throws<InvalidArgument>("sort_segments_by_key", "offsets"));
}

}  // namespace
}  // namespace kiln::testing
