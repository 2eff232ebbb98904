// Times the algorithms on the device that KILN_BACKEND names. On cuda, CUB runs beside them, on the
// same memory and stream. Both are checked against the host. Arguments may choose among "copy",
// "folds", "floats" and "sorts", and the parts of ordering.hpp.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <kiln/algorithms.hpp>
#include <kiln/cuda.hpp>
#include <kiln/kiln.hpp>
#include <kiln/random.hpp>
#include <numeric>
#include <string>
#include <vector>

#include "../harness/program.hpp"
#include "../harness/table.hpp"
#include "../harness/timing.hpp"
#include "cub.hpp"
#include "ordering.hpp"

namespace bench {
namespace {

using kiln::cuda::native_pointer;
using kiln::cuda::native_stream;

/// Smaller sizes show the cost of a call, and stay out of the mean.
constexpr int least_count_in_mean = 1 << 24;

struct Case {
  std::string title;
  int count;
  int bytes_each = 0;  ///< What must move for each element. With none, the rate is in elements.
  std::function<void()> reset;  ///< Poisons the output, or restores what is sorted in place.
  std::function<void()> ours;
  std::function<cub::Run()> make_theirs{};
  std::function<bool()> check;
};

class Bench {
 public:
  explicit Bench(kiln::Accelerator& gpu) : gpu_(gpu) {}

  bool finish() const { return table_.finish(); }

  /// By the driver's call, and by a kernel. The faster is the device's limit.
  void copy(int count) {
    auto in = random<int>(count, [](kiln::Random& r) { return r.integer(0, 255); });
    auto out = gpu_.allocate<int>(count);
    const auto reset = [&] { kiln::fill(gpu_, out, -1); };
    const auto check = [&] { return out.download() == in.download(); };
    run({"Copy, ints", count, 8, reset, [&] { gpu_.copy(in, out); }, {}, check});
    const auto by_kernel = [&] { kiln::transform(gpu_, in, out, std::identity{}); };
    run({"Copy by transform, ints", count, 8, reset, by_kernel, {}, check});
  }

  void folds(int count) {
    constexpr int bin_count = 256;
    auto in = random<int>(count, [](kiln::Random& r) { return r.integer(0, bin_count - 1); });
    auto out = gpu_.allocate<int>(count);
    auto sum = gpu_.allocate<int>(1);
    auto bins = gpu_.allocate<int>(bin_count);
    std::vector<int> sums = in.download();
    std::vector<int> counts(bin_count);
    std::uint32_t total = 0;
    for (int& value : sums) {
      ++counts[value];
      value = static_cast<int>(total += value);
    }
    run({"Reduce, ints", count, 4, [&] { kiln::fill(gpu_, sum, -1); },
         [&] { kiln::reduce_into(gpu_, in, sum); },
         [&] {
           return cub::reduce(native_stream(gpu_), native_pointer(in), native_pointer(sum), count);
         },
         [&] { return sum.download()[0] == sums.back(); }});
    run({"Inclusive scan, ints", count, 8, [&] { kiln::fill(gpu_, out, -1); },
         [&] { kiln::inclusive_scan(gpu_, in, out); },
         [&] {
           return cub::inclusive_scan(native_stream(gpu_), native_pointer(in), native_pointer(out),
                                      count);
         },
         [&] { return out.download() == sums; }});
    run({"Histogram, ints in 256 bins", count, 4, [&] { kiln::fill(gpu_, bins, -1); },
         [&] { kiln::histogram(gpu_, in, bins); },
         [&] {
           return cub::histogram(native_stream(gpu_), native_pointer(in), native_pointer(bins),
                                 bin_count, count);
         },
         [&] { return bins.download() == counts; }});
  }

  /// Few of the numbers are not zero, so that every sum is exact in any order.
  void float_scan(int count) {
    auto in = random<float>(count, [](kiln::Random& r) { return r.integer(0, 31) == 0; });
    auto out = gpu_.allocate<float>(count);
    std::vector<float> sums = in.download();
    std::inclusive_scan(sums.begin(), sums.end(), sums.begin());
    run({"Inclusive scan, floats", count, 8, [&] { kiln::fill(gpu_, out, -1); },
         [&] { kiln::inclusive_scan(gpu_, in, out); },
         [&] {
           return cub::inclusive_scan(native_stream(gpu_), native_pointer(in), native_pointer(out),
                                      count);
         },
         [&] { return out.download() == sums; }});
  }

  void sort_keys(int count) {
    auto in = random<std::uint32_t>(count, [](kiln::Random& r) { return r(); });
    auto keys = gpu_.allocate<std::uint32_t>(count);
    const std::uint64_t contents = digest(in.download());
    run({"Sort, 32-bit keys", count, 0, [&] { gpu_.copy(in, keys); },
         [&] { kiln::sort(gpu_, keys); },
         [&] {
           return cub::sort(native_stream(gpu_), native_pointer(in), native_pointer(keys), count);
         },
         [&] {
           const std::vector<std::uint32_t> sorted = keys.download();
           return std::ranges::is_sorted(sorted) && digest(sorted) == contents;
         }});
  }

  void sort_pairs(int count) {
    auto in = random<float>(count, [](kiln::Random& r) { return 2 * r.uniform() - 1; });
    auto numbers = gpu_.allocate<int>(count);
    auto keys = gpu_.allocate<float>(count);
    auto values = gpu_.allocate<int>(count);
    kiln::sequence(gpu_, numbers);
    const std::vector<float> unsorted = in.download();
    run({"Sort, float keys with ints", count, 0,
         [&] {
           gpu_.copy(in, keys);
           gpu_.copy(numbers, values);
         },
         [&] { kiln::sort_by_key(gpu_, keys, values); },
         [&] {
           return cub::sort_by_key(native_stream(gpu_), native_pointer(in), native_pointer(keys),
                                   native_pointer(numbers), native_pointer(values), count);
         },
         [&] { return is_stable_sort(unsorted, keys.download(), values.download()); }});
  }

 private:
  template <class T>
  kiln::Buffer<T> random(int count, auto draw) {
    auto values = gpu_.allocate_for_overwrite<T>(count);
    const auto kernel = [draw](int index, kiln::View<T> out) {
      kiln::Random generator(1, index);
      out[index] = static_cast<T>(draw(generator));
    };
    gpu_.launch(count, kernel, values);
    return values;
  }

  /// The same for any order of the same keys.
  static std::uint64_t digest(const std::vector<std::uint32_t>& keys) {
    std::uint64_t sum = 0;
    for (const std::uint64_t key : keys) {
      const std::uint64_t mixed = key * 0x9E3779B97F4A7C15;
      sum += (mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9;
    }
    return sum;
  }

  /// Pairs that rise strictly, and that each come from the input, can be nothing else.
  static bool is_stable_sort(const std::vector<float>& unsorted, const std::vector<float>& keys,
                             const std::vector<int>& origins) {
    for (std::size_t at = 0; at < keys.size(); ++at) {
      const auto origin = static_cast<std::size_t>(origins[at]);
      if (origin >= keys.size() || keys[at] != unsorted[origin]) return false;
      if (at > 0 && std::pair(keys[at - 1], origins[at - 1]) >= std::pair(keys[at], origins[at])) {
        return false;
      }
    }
    return true;
  }

  void run(const Case& each) {
    const auto wait = [&] { gpu_.synchronize(); };
    const auto prepare = [&] {
      each.reset();
      wait();
    };
    std::vector<Side> sides{{each.ours, wait, prepare}};
    if (each.make_theirs && gpu_.backend() == kiln::Backend::cuda) {
      sides.push_back({each.make_theirs(), wait, prepare});
    }
    const bool is_sort = each.bytes_each == 0;
    const int calls = is_sort ? 1 : 20;  // A sort needs a reset before each call.
    bool is_right = true;
    for (const Side& side : sides) {
      sample(side, calls);
      is_right &= each.check();
    }

    const std::vector<Time> times = measure(sides, {.calls = calls});
    const double ours = times.front().total;
    const double theirs = times.back().total;
    const double rate = 1e-6 * each.count * std::max(each.bytes_each, 1) / ours;
    const Ratio ratio{ours / theirs, each.count >= least_count_in_mean};
    const bool has_peer = sides.size() > 1;
    table_.add(each.title,
               {std::to_string(each.count), ours, rate, is_sort ? "billion/s" : "GB/s",
                has_peer ? theirs : Cell(), has_peer ? ratio : Cell(), Verdict{is_right}});
  }

  kiln::Accelerator& gpu_;
  Table table_{
      {"Algorithm", "Elements", "kiln (ms)", "Rate", "Unit", "CUB (ms)", "Ratio", "Results"}};
};

const Names own_parts{"copy", "folds", "floats", "sorts"};

bool run(const Names& parts) {
  kiln::Accelerator gpu = kiln::Context().create_accelerator({.checked = false});
  const bool has_peer = gpu.backend() == kiln::Backend::cuda;
  std::puts(to_string(gpu.device()).c_str());
  if (has_peer) std::printf("Peer: CUB %s\n", cub::version().c_str());

  bool is_right = true;
  for (const std::string& part : parts) {
    if (std::ranges::count(ordering_parts, part) > 0) is_right &= time_ordering(gpu, part);
  }
  if (std::ranges::find_first_of(parts, own_parts) == parts.end()) return is_right;

  Bench bench(gpu);
  for (const std::string& part : parts) {
    if (part == "copy") bench.copy(1 << 28);
    if (part == "folds") {
      for (const int count : {1 << 28, 1'000'000, 10'000}) bench.folds(count);
    }
    if (part == "floats") bench.float_scan(1 << 28);
    if (part == "sorts") {
      for (const int count : {has_peer ? 1 << 26 : 1 << 24, 1'000'000, 10'000}) {
        bench.sort_keys(count);
        bench.sort_pairs(count);
      }
    }
  }
  return bench.finish() && is_right;
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) {
  return bench::exit_status([&] {
    bench::Names all = bench::own_parts;
    all.insert(all.end(), bench::ordering_parts.begin(), bench::ordering_parts.end());
    return bench::run(bench::chosen_parts(count, arguments, all));
  });
}
