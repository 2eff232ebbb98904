// What sorts, merges, bounds and top_k must give, by the standard library, and a fixture that runs
// a test in each of their forms.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>
#include <vector>

#include "conformance/algorithms/properties.hpp"

namespace kiln::testing {

class InEachForm : public OnEachBackend {
 protected:
  /// One for all the tests on a back end, so that it compiles each kernel once.
  Accelerator& gpu = shared_accelerator();

  bool is_gpu() const { return gpu.device().properties().kind == DeviceKind::gpu; }

  /// The device's own form, with tiles so small that short inputs take many where that compiles no
  /// new kernel. `debug` checks each index of every form, and on a GPU their threads race.
  void for_each_form(auto test) {
    detail::Tuning tuning = detail::tuning_for(gpu.device());
    tuning.ordering.least_chunk = 50;
    tuning.ordering.most_chunk_bytes = 0;
    const auto run = [&](detail::Form form, const char* name) {
      SCOPED_TRACE(name);
      form_ = tuning.form = form;
      test(detail::Job::tuned(gpu, tuning));
    };
    run(tuning.form, "the device's form");
    if (!is_gpu() && gpu.backend() != Backend::debug) return;
    tuning.passes.hint_spacing = 2;
    run(detail::Form::passes, "passes");
    if (!gpu.supports(Feature::barriers)) return;
    tuning.ordering.sort_keys = tuning.ordering.merge_keys = {.threads = 64, .thread_bytes = 12};
    tuning.ordering.sort_pairs = tuning.ordering.merge_pairs = {.threads = 64, .thread_bytes = 24};
    tuning.ordering.most_groups = 3;
    run(detail::Form::tiles, "small tiles");
  }

  /// That of the test that `for_each_form` is running.
  detail::Form form() const { return form_; }

  /// Several tiles of any form.
  int many() const { return is_gpu() ? 150'001 : 2503; }

  /// Around the lengths of small tiles, and of the devices' own.
  Sizes sizes() const {
    Sizes all{0, 1, 2, 3, 4, 50, 51, 191, 192, 193, 385, 768, 769, many()};
    if (is_gpu()) all.insert(all.end(), {2304, 2305, 4352, 4353, 8705, 1'300'001});
    return all;
  }

 private:
  Accelerator& shared_accelerator() {
    static auto& all = *new std::map<Backend, Accelerator>;
    if (!all.contains(GetParam())) all.emplace(GetParam(), context.create_accelerator(GetParam()));
    return all.at(GetParam());
  }

  detail::Form form_{};
};

/// Segments' bounds, one more than there are segments.
using Offsets = std::vector<int>;

/// The places of the keys, once each segment has been sorted stably.
template <class Key>
std::vector<int> stable_order(const std::vector<Key>& keys, const Offsets& offsets, auto before) {
  std::vector<int> places(keys.size());
  std::iota(places.begin(), places.end(), 0);
  for (std::size_t end = 1; end < offsets.size(); ++end) {
    std::sort(places.begin() + offsets[end - 1], places.begin() + offsets[end], [&](int a, int b) {
      return a < b ? !before(keys[b], keys[a]) : before(keys[a], keys[b]);
    });
  }
  return places;
}

template <class Key>
std::vector<int> stable_order(const std::vector<Key>& keys, auto before) {
  return stable_order(keys, {0, static_cast<int>(keys.size())}, before);
}

template <class Key>
std::vector<Key> stably_sorted(const std::vector<Key>& keys, auto before) {
  return gathered(keys, stable_order(keys, before));
}

template <class T>
std::vector<T> joined(std::vector<T> first, const std::vector<T>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Keys with random values, on a device.
template <class Key, class Value = int>
class GuardedPairs {
 public:
  GuardedPairs(Queue& queue, const std::vector<Key>& keys, int seed = 7)
      : host_keys(keys),
        host_values(random_elements<Value>(static_cast<int>(keys.size()), seed)),
        keys_(queue, host_keys, odd_offset),
        values_(queue, host_values, odd_offset) {}

  View<Key> keys() { return keys_.view(); }
  View<Value> values() { return values_.view(); }

  /// Expects the pairs that were at these places among the given ones.
  void expect(const std::vector<Key>& keys, const std::vector<Value>& values,
              const std::vector<int>& places) const {
    EXPECT_TRUE(keys_.holds(gathered(keys, places)));
    EXPECT_TRUE(values_.holds(gathered(values, places)));
  }
  void expect(const std::vector<int>& places) const { expect(host_keys, host_values, places); }

  const std::vector<Key> host_keys;
  const std::vector<Value> host_values;

 private:
  Guarded<Key> keys_;
  Guarded<Value> values_;
};

/// Compares keys by their entries in a table, so that `debug` faults if it is given anything that
/// is no key. It can also lie. One type for all, since each compiles its own kernels.
struct ByTable {
  enum class Answer : std::int32_t { truly, always, at_random };

  View<const float> table;
  Answer answer = Answer::truly;

  bool operator()(int a, int b) const {
    const bool is_less = table[a] < table[b];
    const std::uint32_t mixed = (a * 0x9E3779B9U + b) * 0x85EBCA6BU;
    return answer == Answer::truly ? is_less : answer == Answer::always || mixed >> 31 != 0;
  }
};

/// A table in which each three keys are equal, and the greater ones come first.
class Ranks {
 public:
  static constexpr int keys = 3000;

  explicit Ranks(Queue& queue, bool with_nans = false) : table_(queue.upload(table(with_nans))) {}

  ByTable on_device(ByTable::Answer answer = {}) const { return {table_.view(), answer}; }
  static bool on_host(int a, int b) { return a / 3 > b / 3; }

  static std::vector<int> draw(int count, Distribution distribution = Distribution::random) {
    return arranged(random_numbers(count, 0, keys - 1), distribution, on_host);
  }

 private:
  static std::vector<float> table(bool with_nans) {
    std::vector<float> ranks(keys);
    for (int key = 0; key < keys; ++key) {
      const int rank = -(key / 3);
      ranks[key] = with_nans && key % 5 == 0 ? NAN : static_cast<float>(rank);
    }
    return ranks;
  }

  Buffer<float> table_;
};

/// Orders those types that inputs.hpp has by a few of their bits, so that many are equal.
struct ByFewBits {
  bool operator()(const Affine& a, const Affine& b) const { return a.shift % 64 < b.shift % 64; }
  bool operator()(ThreeBytes a, ThreeBytes b) const { return a.corner < b.corner; }
  bool operator()(const HundredBytes& a, const HundredBytes& b) const {
    return a.last.back() % 64 < b.last.back() % 64;
  }
};

/// Mixes of segments' lengths that stay within `size` elements, and start at `first`.
inline std::vector<Offsets> awkward_offsets(int size, int first = 0) {
  Random random(5, size);
  const auto with_lengths = [&](auto draw) {
    Offsets offsets{first};
    for (int end = first + draw(); end <= size; end += draw()) offsets.push_back(end);
    return offsets;
  };
  int step = 0;
  return {{first},
          {first, size},
          {first, first, first + 1, size - 3, size - 3, size - 1, size - 1},
          with_lengths([&] { return random.integer(0, 3); }),
          with_lengths([&] { return random.integer(0, 20); }),
          with_lengths([&] { return step++; }),
          with_lengths([&] { return random.integer(0, 1 << random.integer(0, 10)); }),
          with_lengths([&] { return random.integer(0, 40) == 0 ? size / 5 : 2; }),
          with_lengths([&] { return size / 13 + random.integer(0, 1); })};
}

}  // namespace kiln::testing
