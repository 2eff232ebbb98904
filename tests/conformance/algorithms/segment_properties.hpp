// What the algorithms over segments and runs must give, by loops on the host.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

#include "conformance/algorithms/inputs.hpp"

namespace kiln::testing {

/// Offsets into `size` elements, for each awkward mix of lengths. Some leave elements out at both
/// ends.
inline std::vector<std::vector<int>> all_offsets(int size) {
  Random random(2, size);
  const auto by_lengths = [&](int first, int last, auto length) {
    std::vector<int> offsets{first};
    while (offsets.back() < last) offsets.push_back(std::min(offsets.back() + length(), last));
    return offsets;
  };
  std::vector<int> mostly_empty(3 * size / 2 + 2, size / 3);
  std::fill(mostly_empty.begin() + size, mostly_empty.end(), size);
  mostly_empty.front() = 0;
  return {{0, size},
          {size / 2},
          mostly_empty,
          by_lengths(0, size, [] { return 1; }),
          by_lengths(0, size, [] { return 512; }),
          by_lengths(size / 5, size - size / 7, [&] { return random.integer(0, 12); }),
          by_lengths(0, size, [&] { return random.integer(0, 1 << random.integer(0, 13)); })};
}

template <class T>
void expect_reduce_segments(Workspace on, const std::vector<T>& values,
                            const std::vector<int>& offsets, const T& initial, auto op) {
  std::vector<T> expected;
  for (std::size_t segment = 0; segment + 1 < offsets.size(); ++segment) {
    expected.push_back(std::accumulate(values.begin() + offsets[segment],
                                       values.begin() + offsets[segment + 1], initial, op));
  }
  Guarded<T> in(on.queue(), values, aligned_offset);
  Guarded<T> out(on.queue(), random_elements<T>(static_cast<int>(expected.size()), 3),
                 aligned_offset);
  reduce_segments(on, in.view(), on.queue().upload(offsets), out.view(), initial, op);
  EXPECT_TRUE(out.holds(expected)) << "for " << values.size() << " elements";
}

/// In place.
template <class T>
void expect_scan_segments(Workspace on, const std::vector<T>& values,
                          const std::vector<int>& offsets, const T& initial, auto op) {
  std::vector<T> inclusive = values;
  std::vector<T> exclusive = values;
  for (std::size_t segment = 0; segment + 1 < offsets.size(); ++segment) {
    T before = initial;
    for (int at = offsets[segment]; at < offsets[segment + 1]; ++at) {
      if (at > offsets[segment]) inclusive[at] = op(inclusive[at - 1], values[at]);
      exclusive[at] = before;
      before = op(before, values[at]);
    }
  }
  const auto starts = on.queue().upload(offsets);
  Guarded<T> first(on.queue(), values, aligned_offset);
  inclusive_scan_segments(on, first.view(), starts, first.view(), op);
  EXPECT_TRUE(first.holds(inclusive)) << "in " << offsets.size() - 1 << " segments";
  Guarded<T> second(on.queue(), values, aligned_offset);
  exclusive_scan_segments(on, second.view(), starts, second.view(), initial, op);
  EXPECT_TRUE(second.holds(exclusive)) << "in " << offsets.size() - 1 << " segments";
}

/// Keys count as equal by their upper bits, so it matters which of a run is kept.
inline bool is_same_sixteen(int a, int b) { return a >> 4 == b >> 4; }

/// In place, with a run for each segment.
template <class T>
void expect_reduce_by_key(Workspace on, const std::vector<T>& values,
                          const std::vector<int>& offsets, auto op) {
  std::vector<int> keys = random_numbers(static_cast<int>(values.size()), 0, 15);
  for (std::size_t segment = 0; segment + 1 < offsets.size(); ++segment) {
    for (int at = offsets[segment]; at < offsets[segment + 1]; ++at) keys[at] += segment % 3 * 16;
  }
  Guarded<int> device_keys(on.queue(), keys, aligned_offset);
  Guarded<T> device_values(on.queue(), values, aligned_offset);
  std::vector<int> firsts = keys;
  std::vector<T> folds = values;
  int count = 0;
  for (std::size_t at = 0; at < keys.size(); ++at) {
    if (at > 0 && is_same_sixteen(keys[at - 1], keys[at])) {
      folds[count - 1] = op(folds[count - 1], values[at]);
    } else {
      firsts[count] = keys[at];
      folds[count++] = values[at];
    }
  }
  EXPECT_EQ(
      reduce_by_key(on, device_keys.view(), device_values.view(), device_keys.view(),
                    device_values.view(), op, [](int a, int b) { return is_same_sixteen(a, b); }),
      count);
  EXPECT_TRUE(device_keys.holds(firsts));
  EXPECT_TRUE(device_values.holds(folds));
}

struct IsBelow {
  int limit;
  bool operator()(int value) const { return value < limit; }
};

inline void expect_partitions(Workspace on, const std::vector<int>& values, IsBelow predicate) {
  std::vector<int> chosen(values.size(), -1);
  std::vector<int> others = chosen;
  Guarded<int> data(on.queue(), values, aligned_offset);
  Guarded<int> first(on.queue(), chosen, aligned_offset);
  Guarded<int> second(on.queue(), others, aligned_offset);
  const auto count =
      std::ranges::partition_copy(values, chosen.begin(), others.begin(), predicate).out1 -
      chosen.begin();
  EXPECT_EQ(partition_copy(on, data.view(), first.view(), second.view(), predicate), count);
  EXPECT_TRUE(first.holds(chosen));
  EXPECT_TRUE(second.holds(others));

  std::copy(others.begin(), others.end() - count, chosen.begin() + count);
  EXPECT_EQ(partition(on, data.view(), data.view(), predicate), count);
  EXPECT_TRUE(data.holds(chosen));
}

}  // namespace kiln::testing
