// Times the algorithms on cpu beside std::execution, which runs on TBB, and beside OpenMP.
#include <algorithm>
#include <cstdio>
#include <execution>
#include <numeric>

#include "../harness/program.hpp"
#include "beside_host.hpp"

namespace bench {
namespace {

using Words = std::vector<std::uint32_t>;

constexpr int sorted_count = 1 << 24;
constexpr int streamed_count = 1 << 26;

template <class Key>
void time_sort(Table& table, kiln::Accelerator& cpu, const std::string& name,
               const std::vector<Key>& input) {
  auto keys = cpu.upload(input);
  std::vector<Key> theirs;
  compare(table, cpu,
          {.name = "Sort, 2^24 " + name,
           .peer = "`std::sort(par)`",
           .ours = [&] { kiln::sort(cpu, keys); },
           .theirs = [&] { std::sort(std::execution::par, theirs.begin(), theirs.end()); },
           .agree = [&] { return keys.download() == theirs; },
           .reset_ours = [&] { keys.upload(input); },
           .reset_theirs = [&] { theirs = input; }});
}

void time_sorts(Table& table, kiln::Accelerator& cpu) {
  Words words = random_words(sorted_count);
  time_sort(table, cpu, "words", words);
  time_sort(table, cpu, "floats",
            generated<float>(sorted_count, [](kiln::Random& random) { return random.normal(); }));
  time_sort(
      table, cpu, "64-bit integers",
      generated<std::int64_t>(sorted_count, [](kiln::Random& random) { return random.bits64(); }));
  std::iota(words.begin(), words.end(), 0);
  time_sort(table, cpu, "words that count up", words);
}

template <class Key>
void time_merge_sort(Table& table, kiln::Accelerator& cpu, const std::string& name,
                     const std::vector<Key>& input, auto before) {
  auto keys = cpu.upload(input);
  std::vector<Key> theirs;
  const auto by_library = [&] {
    std::stable_sort(std::execution::par, theirs.begin(), theirs.end(), before);
  };
  compare(table, cpu,
          {.name = "Sort by a comparison, " + name,
           .peer = "`std::stable_sort(par)`",
           .ours = [&] { kiln::sort(cpu, keys, before); },
           .theirs = by_library,
           .agree = [&] { return keys.download() == theirs; },
           .reset_ours = [&] { keys.upload(input); },
           .reset_theirs = [&] { theirs = input; }});
}

struct Entry {
  int group, weight, place;

  bool operator==(const Entry&) const = default;
};

void time_merge_sorts(Table& table, kiln::Accelerator& cpu) {
  const auto less = [](std::uint32_t a, std::uint32_t b) { return a < b; };
  Words words = random_words(sorted_count);
  time_merge_sort(table, cpu, "2^24 words", words, less);
  for (std::uint32_t& word : words) word %= 4;
  time_merge_sort(table, cpu, "2^24 words of four values", words, less);
  std::iota(words.begin(), words.end(), 0);
  time_merge_sort(table, cpu, "2^24 words that count up", words, less);
  std::ranges::reverse(words);
  time_merge_sort(table, cpu, "2^24 words that count down", words, less);
  const auto entries = generated<Entry>(sorted_count / 4, [](kiln::Random& random) {
    return Entry{random.integer(0, 99), random.integer(0, 999), random.integer(0, 1 << 30)};
  });
  time_merge_sort(table, cpu, "2^22 structs by two fields", entries,
                  [](const Entry& a, const Entry& b) {
                    return a.group != b.group ? a.group < b.group : a.weight > b.weight;
                  });
}

template <class T>
void time_folds(Table& table, kiln::Accelerator& cpu, const std::string& name) {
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
  compare(table, cpu,
          {.name = "Sum, 2^26 " + name,
           .peer = "OpenMP",
           .ours = [&] { ours = kiln::reduce(cpu, in); },
           .theirs = sum_by_openmp,
           .agree = [&] { return ours == theirs; }});

  constexpr auto policy = std::execution::par_unseq;
  const auto add = [](T a, T b) { return a + b; };
  compare(table, cpu,
          {.name = "Sum with a lambda, 2^26 " + name,
           .peer = "`std::reduce(par_unseq)`",
           .ours = [&] { ours = kiln::reduce(cpu, in, 0, add); },
           .theirs = [&] { theirs = std::reduce(policy, input.begin(), input.end(), T{}, add); },
           .agree = [&] { return ours == theirs; }});

  auto out = cpu.allocate<T>(streamed_count);
  std::vector<T> sums(streamed_count);
  compare(table, cpu,
          {.name = "Scan, 2^26 " + name,
           .peer = "`std::inclusive_scan(par_unseq)`",
           .ours = [&] { kiln::inclusive_scan(cpu, in, out); },
           .theirs = [&] { std::inclusive_scan(policy, input.begin(), input.end(), sums.begin()); },
           .agree = [&] { return out.download() == sums; }});
}

void time_histogram(Table& table, kiln::Accelerator& cpu) {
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
  compare(table, cpu,
          {.name = "Histogram, 2^26 words in 256 bins",
           .peer = "OpenMP",
           .ours = [&] { kiln::histogram(cpu, in, ours, to_bin); },
           .theirs = count_by_openmp,
           .agree = [&] { return ours.download() == theirs; }});
}

bool run(const Names& parts) {
  kiln::Accelerator cpu = kiln::Context().create_accelerator(kiln::Backend::cpu);
  std::puts(to_string(cpu.device()).c_str());
  Table table = comparison_table();
  for (const std::string& part : parts) {
    if (part == "sort") time_sorts(table, cpu);
    if (part == "merge-sort") time_merge_sorts(table, cpu);
    if (part == "folds") {
      time_folds<int>(table, cpu, "integers");
      time_folds<float>(table, cpu, "floats");
    }
    if (part == "histogram") time_histogram(table, cpu);
  }
  return table.finish();
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) {
  return bench::exit_status([&] {
    return bench::run(
        bench::chosen_parts(count, arguments, {"sort", "merge-sort", "folds", "histogram"}));
  });
}
