// What each primitive must give, by the standard library. They take a Workspace, so that a test can
// choose the queue, the scratch and the form.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

#include "conformance/algorithms/inputs.hpp"

namespace kiln::testing {

template <class T>
void expect_reduce(Workspace on, const std::vector<T>& values, const T& initial, auto op,
                   Offset offset) {
  Guarded<T> in(on.queue(), values, offset);
  const T expected = std::accumulate(values.begin(), values.end(), initial, op);
  EXPECT_TRUE(same_bytes<T>({reduce(on, in.view(), initial, op)}, {expected}))
      << "in a reduction of " << values.size();
}

/// In place.
template <class T>
void expect_inclusive_scan(Workspace on, std::vector<T> values, auto op, Offset offset) {
  Guarded<T> data(on.queue(), values, offset);
  inclusive_scan(on, data.view(), data.view(), op);
  std::partial_sum(values.begin(), values.end(), values.begin(), op);
  EXPECT_TRUE(data.holds(values));
}

/// To another buffer.
template <class T>
void expect_exclusive_scan(Workspace on, const std::vector<T>& values, T initial, auto op,
                           Offset offset) {
  Guarded<T> in(on.queue(), values, offset);
  Guarded<T> out(on.queue(), values, offset);
  exclusive_scan(on, in.view(), out.view(), initial, op);
  std::vector<T> expected;
  for (const T& value : values) {
    expected.push_back(initial);
    initial = static_cast<T>(op(initial, value));
  }
  EXPECT_TRUE(out.holds(expected));
  EXPECT_TRUE(in.holds(values));
}

template <class Count = std::uint32_t, class T, class ToBin = std::identity>
void expect_histogram(Workspace on, const std::vector<T>& values, int bins, Offset offset,
                      ToBin to_bin = {}) {
  Guarded<T> in(on.queue(), values, offset);
  Guarded<Count> counts(on.queue(), random_elements<Count>(bins), offset);
  histogram(on, in.view(), counts.view(), to_bin);
  std::vector<Count> expected(bins);
  for (const T& value : values) ++expected[to_bin(value)];
  EXPECT_TRUE(counts.holds(expected)) << "for an input of " << values.size();
}

/// The stated order of keys: the zeros are equal, and every NaN is last.
template <class Key>
struct ComesBefore {
  Order order = Order::ascending;

  bool operator()(Key a, Key b) const {
    if constexpr (detail::FloatKey<Key>) {
      const auto is_nan = [](Key key) { return std::isnan(static_cast<double>(key)); };
      if (is_nan(a) || is_nan(b)) return !is_nan(a);
    }
    return order == Order::ascending ? a < b : b < a;
  }
};

template <class T>
std::vector<T> gathered(const std::vector<T>& elements, const std::vector<int>& indices) {
  std::vector<T> result;
  result.reserve(indices.size());
  for (const int index : indices) result.push_back(elements[index]);
  return result;
}

/// Those of equal keys keep their order.
template <class Key>
std::vector<int> sorted_indices(const std::vector<Key>& keys, Order order) {
  std::vector<int> indices(keys.size());
  std::iota(indices.begin(), indices.end(), 0);
  const ComesBefore<Key> less{order};
  std::sort(indices.begin(), indices.end(),
            [&](int a, int b) { return a < b ? !less(keys[b], keys[a]) : less(keys[a], keys[b]); });
  return indices;
}

template <class Key>
void expect_sort(Workspace on, const std::vector<Key>& keys, Order order, Offset offset) {
  Guarded<Key> data(on.queue(), keys, offset);
  sort(on, data.view(), order);
  EXPECT_TRUE(data.holds(gathered(keys, sorted_indices(keys, order))));
}

template <class Value, class Key>
void expect_sort_by_key(Workspace on, const std::vector<Key>& keys, Order order, Offset offset) {
  const std::vector<Value> values = random_elements<Value>(static_cast<int>(keys.size()), 7);
  Guarded<Key> device_keys(on.queue(), keys, offset);
  Guarded<Value> device_values(on.queue(), values, offset);
  sort_by_key(on, device_keys.view(), device_values.view(), order);
  const std::vector<int> indices = sorted_indices(keys, order);
  EXPECT_TRUE(device_keys.holds(gathered(keys, indices)));
  EXPECT_TRUE(device_values.holds(gathered(values, indices)));
}

}  // namespace kiln::testing
