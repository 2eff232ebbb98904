// Both sides work on the same memory and stream. What they must give is made by kiln's radix sort,
// which shares no kernel with either.
#include "ordering.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <kiln/cuda.hpp>
#include <kiln/kiln.hpp>
#include <kiln/random.hpp>
#include <string>
#include <vector>

#include "../harness/table.hpp"
#include "../harness/timing.hpp"
#include "cub_ordering.hpp"

namespace bench {
namespace {

using kiln::Buffer;
using kiln::View;
using kiln::cuda::native_pointer;
using Word = std::uint32_t;

enum class Keys : std::uint8_t {
  random,
  skewed,  ///< Half are below 2^8, a quarter below 2^16 and so on, so that many are equal.
  sorted,
};

std::string name_of(Keys keys) {
  return keys == Keys::random ? "random" : keys == Keys::skewed ? "skewed" : "sorted";
}

void draw_word(kiln::Index1D index, Keys keys, int seed, View<Word> words) {
  kiln::Random random(seed, index);
  const Word word = random();
  const int bytes = std::min(std::countr_zero(random()) + 1, 4);
  words[index] = keys == Keys::random   ? word
                 : keys == Keys::skewed ? word >> (32 - 8 * bytes)
                                        : index;
}

/// Keys, with values if there are as many of those.
template <class Key>
struct Pairs {
  Buffer<Key> keys;
  Buffer<int> values;

  bool has_values() const { return values.size() > 0; }
  cub::Pairs<Key> native() {
    return {native_pointer(keys), has_values() ? native_pointer(values) : nullptr,
            static_cast<int>(keys.size())};
  }
};

struct Case {
  std::string title;
  std::int64_t count;
  std::function<void()> reset;  ///< Poisons the output, or restores what is sorted in place.
  std::function<void()> ours;
  std::function<cub::Run()> make_theirs;
  std::function<bool()> check;
  int calls = 1;
};

class Bench {
 public:
  Bench(kiln::Workspace on, const std::string& peer)
      : on_(on),
        gpu_(on.queue()),
        table_({"Algorithm", "Elements", "kiln (ms)", peer + " (ms)", "Ratio", "Results"}) {}

  bool finish() const { return table_.finish(); }

  void merge_sort(int count, Keys keys, bool has_values) {
    const Pairs<Word> in = input(count, keys, has_values);
    Pairs<Word> data = copy_of(in);
    Pairs<Word> expected = copy_of(in);
    radix_sort(expected);
    run({"Sort, " + describe(in, "words") + ", " + name_of(keys), count, [&] { copy(in, data); },
         [&] {
           has_values ? kiln::sort_by_key(on_, data.keys, data.values, Before{})
                      : kiln::sort(on_, data.keys, Before{});
         },
         [&] { return cub::merge_sort(stream(), data.native()); },
         [&] { return are_equal(data, expected); }});
  }

  void merge_sort_records(int count, Keys keys) {
    const Buffer<Word> words = input(4 * count, keys, false).keys;
    const View<const Record> in = words.view().cast<const Record>();
    auto data = gpu_.allocate<Record>(count);
    auto expected = gpu_.allocate<Record>(count);
    auto ranks = gpu_.allocate<std::uint64_t>(count);
    gpu_.copy(in, expected);
    kiln::transform(gpu_, in, ranks,
                    [](const Record& key) { return std::uint64_t{key.major} << 32 | key.minor; });
    kiln::sort_by_key(gpu_, ranks, expected);
    run({"Sort, structs of 16 bytes, " + name_of(keys), count, [&] { gpu_.copy(in, data); },
         [&] { kiln::sort(on_, data, Before{}); },
         [&] { return cub::merge_sort(stream(), native_pointer(data), count); },
         [&] { return are_equal(data.view(), expected.view()); }});
  }

  void merge(int left_count, int right_count, Keys keys, bool has_values) {
    const int count = left_count + right_count;
    Pairs<Word> left = input(left_count, keys, has_values);
    Pairs<Word> right = input(right_count, keys, has_values, 2);
    radix_sort(left);
    radix_sort(right);
    Pairs<Word> expected = input(count, keys, has_values);
    Pairs<Word> out = copy_of(expected);
    const auto join = [&](const auto& first, const auto& second, auto& both) {
      gpu_.copy(first, both.view().subview(0, first.size()));
      gpu_.copy(second, both.view().subview(first.size()));
    };
    join(left.keys, right.keys, expected.keys);
    join(left.values, right.values, expected.values);
    radix_sort(expected);
    run({"Merge, " + describe(out, "words") + ", " + name_of(keys) + ", " +
             std::to_string(left_count / right_count) + " to 1",
         count, [&] { poison(out); },
         [&] {
           has_values ? kiln::merge_by_key(on_, left.keys, left.values, right.keys, right.values,
                                           out.keys, out.values, Before{})
                      : kiln::merge(on_, left.keys, right.keys, out.keys, Before{});
         },
         [&] { return cub::merge(stream(), left.native(), right.native(), out.native()); },
         [&] { return are_equal(out, expected); }, 5});
  }

  void lower_bound(int sorted_count, int count, Keys keys) {
    Pairs<Word> sorted = input(sorted_count, keys, false);
    Pairs<Word> sought = input(count, keys, true, 2);
    radix_sort(sorted);
    auto verdicts = gpu_.allocate<int>(count);
    const auto is_wrong = [all = sorted.keys.view()](Word key, int place) {
      return place < 0 || place > all.size() || (place > 0 && all[place - 1] >= key) ||
             (place < all.size() && all[place] < key);
    };
    run({"Lower bounds in " + std::to_string(sorted_count) + " words, " + name_of(keys), count,
         [&] { kiln::fill(gpu_, sought.values, -1); },
         [&] { kiln::lower_bound(on_, sorted.keys, sought.keys, sought.values, Before{}); },
         [&] { return cub::lower_bound(stream(), sorted.native(), sought.native()); },
         [&] {
           kiln::transform(gpu_, sought.keys, sought.values, verdicts, is_wrong);
           return kiln::reduce(gpu_, verdicts) == 0;
         },
         5});
  }

  /// `draw` gives the segments' lengths. With `as_rows` they must be equal.
  template <class Key>
  void sort_segments(const std::string& lengths, int count, bool has_values, bool as_rows,
                     const std::function<int(kiln::Random&)>& draw) {
    std::vector<int> starts{0};
    for (kiln::Random random; starts.back() < count;) {
      starts.push_back(std::min(starts.back() + draw(random), count));
    }
    const int segments = static_cast<int>(starts.size()) - 1;
    const Buffer<int> offsets = gpu_.upload(starts);
    Pairs<Word> words = input(count, Keys::random, has_values);
    Pairs<Key> in{gpu_.allocate<Key>(count), std::move(words.values)};
    kiln::transform(gpu_, words.keys, in.keys,
                    [](Word word) { return static_cast<Key>(static_cast<int>(word)); });
    Pairs<Key> data = copy_of(in);
    const Pairs<Key> expected = sorted_in_segments(in, offsets);
    const auto ours = [&] {
      if (as_rows) {
        const auto table = data.keys.view().as_2d({starts[1], segments});
        has_values ? kiln::sort_rows_by_key(on_, table, data.values) : kiln::sort_rows(on_, table);
      } else {
        has_values ? kiln::sort_segments_by_key(on_, data.keys, data.values, offsets)
                   : kiln::sort_segments(on_, data.keys, offsets);
      }
    };
    run({(as_rows ? "Rows of " : "Segments of ") + lengths + ", " +
             describe(in, std::integral<Key> ? "words" : "floats"),
         count, [&] { copy(in, data); }, ours,
         [&] {
           return cub::sort_segments(stream(), in.native(), data.native(), native_pointer(offsets),
                                     segments);
         },
         [&] { return are_equal(data, expected); }});
  }

  /// CUB 3.0 has no top k, so its peer is kiln's own radix sort.
  void top_k(int count, int k, Keys keys) {
    const Pairs<Word> in = input(count, keys, true);
    Pairs<Word> sorted = copy_of(in);
    Pairs<Word> out = input(k, keys, true);
    const auto sort = [&] {
      kiln::sort_by_key(gpu_, sorted.keys, sorted.values, kiln::Order::descending);
    };
    const std::vector<Time> times =
        measure({side([&] { kiln::top_k_with_places(on_, in.keys, out.keys, out.values); },
                      [&] { poison(out); }),
                 side(sort, [&] { copy(in, sorted); })},
                sampling(1));
    add("Top " + std::to_string(k) + " words with places, " + name_of(keys), count, times,
        are_equal(out.keys.view(), sorted.keys.view().subview(0, k)) &&
            are_equal(out.values.view(), sorted.values.view().subview(0, k)));
  }

 private:
  /// Smaller sizes show the cost of a call, and stay out of the mean.
  static constexpr int least_count_in_mean = 1 << 22;

  static Sampling sampling(int calls) { return {.calls = calls, .warm_ups = 2, .samples = 9}; }

  static std::string describe(const auto& pairs, const std::string& keys) {
    return pairs.has_values() ? keys + " with ints" : keys;
  }

  cub::Stream stream() { return kiln::cuda::native_stream(gpu_); }

  Pairs<Word> input(int count, Keys keys, bool has_values, int seed = 1) {
    Pairs<Word> pairs{gpu_.allocate<Word>(count), gpu_.allocate<int>(has_values ? count : 0)};
    gpu_.launch<draw_word>(count, keys, seed, pairs.keys);
    kiln::sequence(gpu_, pairs.values, (seed - 1) << 30);
    return pairs;
  }

  void copy(const auto& from, auto& to) {
    gpu_.copy(from.keys, to.keys);
    gpu_.copy(from.values, to.values);
  }

  template <class Key>
  Pairs<Key> copy_of(const Pairs<Key>& from) {
    Pairs<Key> to{gpu_.allocate<Key>(from.keys.size()), gpu_.allocate<int>(from.values.size())};
    copy(from, to);
    return to;
  }

  void poison(Pairs<Word>& pairs) {
    kiln::fill(gpu_, pairs.keys, 0xDEADBEEF);
    kiln::fill(gpu_, pairs.values, -1);
  }

  void radix_sort(Pairs<Word>& pairs) {
    pairs.has_values() ? kiln::sort_by_key(gpu_, pairs.keys, pairs.values)
                       : kiln::sort(gpu_, pairs.keys);
  }

  /// By key, and then by segment. The values are the elements' first places.
  template <class Key>
  Pairs<Key> sorted_in_segments(const Pairs<Key>& in, const Buffer<int>& offsets) {
    Pairs<Key> out = copy_of(in);
    auto places = gpu_.allocate<int>(in.keys.size());
    auto segments = gpu_.allocate<int>(in.keys.size());
    kiln::sequence(gpu_, places);
    kiln::sort_by_key(gpu_, out.keys, places);
    kiln::upper_bound(gpu_, offsets, places, segments);
    kiln::sort_by_key(gpu_, segments, places);
    kiln::gather(gpu_, in.keys, places, out.keys);
    if (in.has_values()) gpu_.copy(places, out.values);
    return out;
  }

  template <class T>
  bool are_equal(View<T> a, View<T> b) {
    const auto words = a.template cast<const Word>();
    auto differences = gpu_.allocate_for_overwrite<Word>(words.size());
    kiln::transform(gpu_, words, b.template cast<const Word>(), differences, std::bit_xor{});
    return kiln::reduce(gpu_, differences, 0U, std::bit_or{}) == 0;
  }

  template <class Key>
  bool are_equal(const Pairs<Key>& a, const Pairs<Key>& b) {
    return are_equal(a.keys.view(), b.keys.view()) && are_equal(a.values.view(), b.values.view());
  }

  Side side(std::function<void()> call, const std::function<void()>& reset) {
    const auto wait = [this] { gpu_.synchronize(); };
    return {std::move(call), wait, [reset, wait] { reset(), wait(); }};
  }

  void run(const Case& each) {
    std::vector<Side> sides{side(each.ours, each.reset)};
    if (gpu_.device().backend() == kiln::Backend::cuda) {
      sides.push_back(side(each.make_theirs(), each.reset));
    }
    bool is_right = true;
    for (const Side& one : sides) {
      sample(one);
      is_right &= each.check();
    }
    add(each.title, each.count, measure(sides, sampling(each.calls)), is_right);
  }

  void add(const std::string& title, std::int64_t count, const std::vector<Time>& times,
           bool is_right) {
    const double ours = times.front().total;
    const double theirs = times.back().total;
    const bool has_peer = times.size() > 1;
    const Ratio ratio{ours / theirs, count >= least_count_in_mean};
    table_.add(title, {std::to_string(count), ours, has_peer ? theirs : Cell(),
                       has_peer ? ratio : Cell(), Verdict{is_right}});
  }

  kiln::Workspace on_;
  kiln::Queue& gpu_;
  Table table_;
};

void time_merge_sorts(Bench& bench, int count) {
  for (const bool has_values : {false, true}) {
    for (const Keys keys : {Keys::random, Keys::skewed, Keys::sorted}) {
      bench.merge_sort(count, keys, has_values);
    }
    for (const int few : {1'000'000, 10'000}) bench.merge_sort(few, Keys::random, has_values);
  }
  for (const Keys keys : {Keys::random, Keys::skewed}) bench.merge_sort_records(count / 4, keys);
}

void time_merges(Bench& bench, int count) {
  for (const bool has_values : {false, true}) {
    bench.merge(count / 2, count / 2, Keys::random, has_values);
    bench.merge(count / 2, count / 2, Keys::skewed, has_values);
    bench.merge(count, count / 1024, Keys::random, has_values);
    bench.merge(500'000, 500'000, Keys::random, has_values);
  }
}

void time_bounds(Bench& bench, int count) {
  for (const Keys keys : {Keys::random, Keys::skewed, Keys::sorted}) {
    bench.lower_bound(count, count / 4, keys);
  }
  bench.lower_bound(1000, count / 4, Keys::random);
}

template <class Key>
void time_segment_sorts(Bench& bench, int count, bool has_values) {
  const auto time = [&](const std::string& lengths, bool as_rows, const auto& draw) {
    bench.sort_segments<Key>(lengths, count, has_values, as_rows, draw);
  };
  for (const int length : {4, 8, 16, 18, 100, 1000, 5000, 100'000}) {
    time(std::to_string(length), false, [=](kiln::Random& /*random*/) { return length; });
  }
  time("0 to 64", false, [](kiln::Random& random) { return random.integer(0, 64); });
  time("1 to 2^20 by a power law", false, [](kiln::Random& random) {
    return static_cast<int>(1 / std::max(random.uniform(), 1.0F / (1 << 20)));
  });
  for (const int length : {16, 32, 4096}) {
    time(std::to_string(length), true, [=](kiln::Random& /*random*/) { return length; });
  }
}

void time_top_k(Bench& bench, int count) {
  for (const int k : {1, 100, 10'000, 1'000'000}) bench.top_k(count, k, Keys::random);
  for (const Keys keys : {Keys::skewed, Keys::sorted}) bench.top_k(count, 100, keys);
  bench.top_k(1'000'000, 100, Keys::random);
}

}  // namespace

bool time_ordering(kiln::Workspace on, const std::string& part) {
  const int count = on.queue().device().backend() == kiln::Backend::cuda ? 1 << 26 : 1 << 22;
  Bench bench(on, part == "top-k" ? "A full sort" : part == "bounds" ? "Thrust" : "CUB");
  if (part == "merge-sorts") time_merge_sorts(bench, count);
  if (part == "merges") time_merges(bench, count);
  if (part == "bounds") time_bounds(bench, count);
  if (part == "segment-sorts") {
    time_segment_sorts<Word>(bench, count, false);
    time_segment_sorts<float>(bench, count, true);
  }
  if (part == "top-k") time_top_k(bench, count);
  return bench.finish();
}

}  // namespace bench
