// Times the algorithms on cpu beside std::execution, which runs on TBB, and beside OpenMP.
#include <algorithm>
#include <chrono>
#include <execution>
#include <numeric>
#include <string_view>
#include <thread>

#include "beside_host.hpp"

namespace bench {
namespace {

using Words = std::vector<std::uint32_t>;

constexpr int sorted_count = 1 << 24;
constexpr int streamed_count = 1 << 26;

/// Lets the other side's threads stop polling.
void rest() { std::this_thread::sleep_for(std::chrono::milliseconds(15)); }

template <class Key>
void time_sort(kiln::Accelerator& cpu, const std::string& name, const std::vector<Key>& input) {
  auto keys = cpu.upload(input);
  std::vector<Key> theirs;
  hold({.name = "Sort, 2^24 " + name,
        .peer = "`std::sort(par)`",
        .ours = [&] { kiln::sort(cpu, keys); },
        .theirs = [&] { std::sort(std::execution::par, theirs.begin(), theirs.end()); },
        .agree = [&] { return keys.download() == theirs; },
        .reset_ours = [&] { keys.upload(input); },
        .reset_theirs = [&] { theirs = input; }},
       cpu, rest);
}

void time_sorts(kiln::Accelerator& cpu) {
  Words words = random_words(sorted_count);
  time_sort(cpu, "words", words);
  time_sort(cpu, "floats",
            generated<float>(sorted_count, [](kiln::Random& random) { return random.normal(); }));
  time_sort(cpu, "64-bit integers", generated<std::int64_t>(sorted_count, [](kiln::Random& random) {
              return random.bits64();
            }));
  std::iota(words.begin(), words.end(), 0);
  time_sort(cpu, "words that count up", words);
}

template <class T>
void time_folds(kiln::Accelerator& cpu, const std::string& name) {
  const std::vector<T> input =
      generated<T>(streamed_count, [](kiln::Random& random) { return random() % 64 == 0; });
  auto in = cpu.upload(input);
  T ours{};
  T theirs{};
  const auto sum_by_openmp = [&] {
    T sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
    for (int i = 0; i < streamed_count; ++i) sum += input[i];
    theirs = sum;
  };
  hold({.name = "Sum, 2^26 " + name,
        .peer = "OpenMP",
        .ours = [&] { ours = kiln::reduce(cpu, in); },
        .theirs = sum_by_openmp,
        .agree = [&] { return ours == theirs; }},
       cpu, rest);

  constexpr auto policy = std::execution::par_unseq;
  const auto add = [](T a, T b) { return a + b; };
  hold({.name = "The same with a lambda",
        .peer = "`std::reduce(par_unseq)`",
        .ours = [&] { ours = kiln::reduce(cpu, in, 0, add); },
        .theirs = [&] { theirs = std::reduce(policy, input.begin(), input.end(), T{}, add); },
        .agree = [&] { return ours == theirs; }},
       cpu, rest);

  auto out = cpu.allocate<T>(streamed_count);
  std::vector<T> sums(streamed_count);
  hold({.name = "Scan, 2^26 " + name,
        .peer = "`std::inclusive_scan(par_unseq)`",
        .ours = [&] { kiln::inclusive_scan(cpu, in, out); },
        .theirs = [&] { std::inclusive_scan(policy, input.begin(), input.end(), sums.begin()); },
        .agree = [&] { return out.download() == sums; }},
       cpu, rest);
}

void time_histogram(kiln::Accelerator& cpu) {
  constexpr int bins = 256;
  const Words input = random_words(streamed_count);
  auto in = cpu.upload(input);
  auto ours = cpu.allocate<std::uint32_t>(bins);
  Words theirs(bins);
  const auto to_bin = [](std::uint32_t word) { return word % bins; };
  const auto count_by_openmp = [&] {
    std::uint32_t counts[bins]{};
#pragma omp parallel for reduction(+ : counts)
    for (int i = 0; i < streamed_count; ++i) ++counts[to_bin(input[i])];
    std::ranges::copy(counts, theirs.begin());
  };
  hold({.name = "Histogram, 2^26 words in 256 bins",
        .peer = "OpenMP",
        .ours = [&] { kiln::histogram(cpu, in, ours, to_bin); },
        .theirs = count_by_openmp,
        .agree = [&] { return ours.download() == theirs; }},
       cpu, rest);
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) {
  const auto is_chosen = [&](std::string_view name) {
    return count == 1 || std::count(arguments + 1, arguments + count, name) != 0;
  };
  kiln::Accelerator cpu = kiln::Context().create_accelerator(kiln::Backend::cpu);
  std::printf("%s\n\n", to_string(cpu.device()).c_str());
  bench::print_heading();
  if (is_chosen("sort")) bench::time_sorts(cpu);
  if (is_chosen("folds")) {
    bench::time_folds<int>(cpu, "integers");
    bench::time_folds<float>(cpu, "floats");
  }
  if (is_chosen("histogram")) bench::time_histogram(cpu);
}
