// Times the algorithms on wasm beside the standard library in the same page.
#include <algorithm>
#include <numeric>

#include "../harness/program.hpp"
#include "beside_host.hpp"

namespace bench {
namespace {

constexpr int count = 4'000'000;

/// A browser optimises JavaScript and WebAssembly only once they have run for a while.
constexpr Sampling short_calls{.warm_ups = 30, .samples = 21};

struct Pair {
  std::uint32_t key;
  std::uint32_t value;
};

void time_sort(Table& table, kiln::Accelerator& wasm, const std::string& workers) {
  const std::vector<std::uint32_t> input = random_words(count);
  auto keys = wasm.upload(input);
  auto values = wasm.allocate<std::uint32_t>(count);
  std::vector<Pair> pairs(count);
  const auto reset_ours = [&] {
    keys.upload(input);
    kiln::sequence(wasm, values);
  };
  const auto reset_theirs = [&] {
    for (std::uint32_t i = 0; i < count; ++i) pairs[i] = {input[i], i};
  };
  const auto agree = [&] {
    return std::ranges::equal(keys.download(), pairs, {}, {}, &Pair::key) &&
           std::ranges::equal(values.download(), pairs, {}, {}, &Pair::value);
  };
  const auto by_key = [](const Pair& a, const Pair& b) { return a.key < b.key; };
  compare(table, wasm,
          {.name = "Sort, 4 million pairs, " + workers,
           .peer = "`std::stable_sort`",
           .ours = [&] { kiln::sort_by_key(wasm, keys, values); },
           .theirs = [&] { std::stable_sort(pairs.begin(), pairs.end(), by_key); },
           .agree = agree,
           .reset_ours = reset_ours,
           .reset_theirs = reset_theirs});
}

void time_folds(Table& table, kiln::Accelerator& wasm, const std::string& workers) {
  const std::vector<std::uint32_t> input = random_words(count);
  auto in = wasm.upload(input);
  std::uint32_t ours = 0;
  std::uint32_t theirs = 0;
  compare(table, wasm,
          {.name = "Sum, 4 million words, " + workers,
           .peer = "`std::reduce`",
           .ours = [&] { ours = kiln::reduce(wasm, in); },
           .theirs = [&] { theirs = std::reduce(input.begin(), input.end()); },
           .agree = [&] { return ours == theirs; },
           .sampling = short_calls});

  auto out = wasm.allocate<std::uint32_t>(count);
  std::vector<std::uint32_t> sums(count);
  compare(table, wasm,
          {.name = "Scan, 4 million words, " + workers,
           .peer = "`std::inclusive_scan`",
           .ours = [&] { kiln::inclusive_scan(wasm, in, out); },
           .theirs = [&] { std::inclusive_scan(input.begin(), input.end(), sums.begin()); },
           .agree = [&] { return out.download() == sums; },
           .sampling = short_calls});
}

bool run() {
  Table table = comparison_table();
  for (const int workers : {1, 2}) {
    kiln::Accelerator wasm =
        kiln::Context({.wasm_workers = workers}).create_accelerator(kiln::Backend::wasm);
    const std::string name = workers == 1 ? "one worker" : "two workers";
    time_sort(table, wasm, name);
    time_folds(table, wasm, name);
  }
  return table.finish();
}

}  // namespace
}  // namespace bench

int main() { return bench::exit_status(bench::run); }
