// Keys with their values, as the kernels of sorts and merges see them. `Value` is a Payload, or
// NoPayload.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kiln/algorithms/detail/job.hpp"
#include "kiln/algorithms/detail/radix_key.hpp"

namespace kiln::detail {

/// A choice between values, which needs no branch. One between references would keep both in
/// memory.
template <class T>
[[gnu::always_inline]] inline T either(bool is_first, const T& first, const T& second) {
  T result = second;
  if (is_first) result = first;
  return result;
}

/// Where some pairs start. It is cheaper to choose between two of these than between views.
template <class Key, class Value>
struct PairPointers {
  Key* keys;
  Value* values;
};

template <class Key, class Value>
struct Pairs {
  static constexpr bool has_values = is_payload<Value>;
  static constexpr int pair_bytes = sizeof(Key) + (has_values ? sizeof(Value) : 0);

  View<Key> keys;
  View<Value> values;

  static Pairs scratch(Job& job, std::int64_t count) {
    return {job.scratch<Key>(count), job.scratch<Value>(has_values ? count : 0)};
  }

  std::int64_t size() const { return keys.size(); }
  Pairs<const Key, const Value> read_only() const { return {keys, values}; }

  Pairs subview(std::int64_t first, std::int64_t count) const {
    return {keys.subview(first, count), has_values ? values.subview(first, count) : values};
  }

  [[gnu::always_inline]] PairPointers<Key, Value> pointers(std::int64_t first = 0) const {
    return {keys.data() + first, has_values ? values.data() + first : nullptr};
  }

  /// In a kernel, copies one pair.
  [[gnu::always_inline]] void set(std::int64_t index, const auto& from, std::int64_t source) const {
    keys[index] = from.keys[source];
    if constexpr (has_values) values[index] = from.values[source];
  }

  /// On the host, queues a copy of all.
  void copy_from(Job& job, const auto& from) const {
    job.copy(from.keys, keys);
    if constexpr (has_values) job.copy(from.values, values);
  }
};

template <class Key, class Value>
using ConstPairs = Pairs<const Key, const Value>;

template <class Key, class Value>
Pairs(View<Key>, View<Value>) -> Pairs<Key, Value>;

}  // namespace kiln::detail
