// Times what solvers use on cuda, beside CUB, cuSPARSE and cuBLAS on the same memory and stream.
// The inputs are small whole numbers, so both sides must give the same results. Arguments may
// choose among "folds", "selections", "segments", "sparse" and "solver".

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <kiln/algorithms.hpp>
#include <kiln/cuda.hpp>
#include <kiln/kiln.hpp>
#include <kiln/random.hpp>
#include <kiln/recording.hpp>
#include <string>
#include <vector>

#include "../harness/program.hpp"
#include "../harness/table.hpp"
#include "../harness/timing.hpp"
#include "peers.hpp"

namespace bench {
namespace {

using kiln::Buffer;
using kiln::Index1D;
using kiln::View;
using kiln::cuda::native_pointer;

constexpr int count = 1 << 28;

/// Segments' lengths: all `least`, or by a power law from there to `most`.
struct Lengths {
  const char* title;
  int least, most;
};

class Bench {
 public:
  explicit Bench(kiln::Accelerator& gpu)
      : gpu_(gpu), on_(gpu), stream_(kiln::cuda::native_stream(gpu)) {}

  bool finish() const { return table_.finish(); }

  void folds() {
    auto a = sparse_ones<float>(count);
    auto b = random<float>(count, -1, 1);
    auto sum = gpu_.allocate<float>(1);
    compare(
        "Dot product",
        [&] { kiln::transform_reduce_into(on_, a, b, sum, 0, std::plus{}, std::multiplies{}); },
        {peers::dot(stream_, native_pointer(a), native_pointer(b), native_pointer(sum), count)},
        sum.view());
    const auto product = [a = a.view(), b = b.view()](Index1D i) { return a[i] * b[i]; };
    compare(
        "The same by reduce_over",
        [&] { kiln::reduce_over_into(on_, count, sum, 0, std::plus{}, product); },
        {peers::dot(stream_, native_pointer(a), native_pointer(b), native_pointer(sum), count)},
        sum.view());
    auto values = random<float>(count, 0, 1 << 24);
    compare(
        "max_element", [&] { kiln::max_element_into(on_, values, found_); },
        {peers::max_element(stream_, native_pointer(values), native_pointer(found_), count)},
        found_.view());
  }

  void selections() {
    auto in = random<int>(count, 0, 99);
    auto out = gpu_.allocate<int>(count);
    auto others = gpu_.allocate<int>(count);
    for (const int limit : {50, 1}) {
      const std::string share = ", " + std::to_string(limit) + "% chosen";
      const auto is_chosen = [limit](int value) { return value < limit; };
      const auto chosen = out.view().subview(0, kiln::copy_if(on_, in, out, is_chosen));
      compare(
          "copy_if" + share, [&] { kiln::copy_if_into(on_, in, out, found_, is_chosen); },
          {peers::copy_if(stream_, native_pointer(in), native_pointer(out), native_pointer(found_),
                          count, limit)},
          chosen, found_.view());
      const auto theirs = peers::partition(stream_, native_pointer(in), native_pointer(out),
                                           native_pointer(found_), count, limit);
      compare(
          "partition_copy" + share,
          [&] { kiln::partition_copy_into(on_, in, out, others, found_, is_chosen); }, {theirs},
          chosen, found_.view());
      is_in_mean_ = false;  // CUB's reverses the second part, and so need not count the first.
      compare(
          "partition" + share, [&] { kiln::partition_into(on_, in, out, found_, is_chosen); },
          {theirs}, chosen, found_.view());
      is_in_mean_ = true;
    }
  }

  void segments(const Lengths& lengths) {
    const std::string of = std::string(", ") + lengths.title;
    auto offsets = offsets_for(lengths, count);
    const int segments = static_cast<int>(offsets.size()) - 1;
    auto values = sparse_ones<float>(count);
    auto out = gpu_.allocate<float>(count);
    const auto sums = out.view().subview(0, segments);
    const auto by_cub = peers::reduce_segments(
        stream_, native_pointer(values), native_pointer(offsets), native_pointer(out), segments);
    compare(
        "reduce_segments" + of, [&] { kiln::reduce_segments(on_, values, offsets, sums); },
        {by_cub}, sums);
    if (lengths.least == lengths.most && count % lengths.least == 0) {
      const auto table = values.view().as_2d({lengths.least, segments});
      compare("reduce_rows" + of, [&] { kiln::reduce_rows(on_, table, sums); }, {by_cub}, sums);
    }

    auto keys = gpu_.allocate<int>(count);
    gpu_.launch(segments, [keys = keys.view(), offsets = offsets.view()](Index1D s) {
      keys[offsets[s]] = 1;
    });
    kiln::inclusive_scan(on_, keys, keys);
    auto firsts = gpu_.allocate<int>(count);
    auto sizes = gpu_.allocate<int>(count);
    compare(
        "inclusive_scan_segments" + of,
        [&] { kiln::inclusive_scan_segments(on_, values, offsets, out); },
        {peers::scan_by_key(stream_, native_pointer(keys), native_pointer(values),
                            native_pointer(out), count)},
        out.view());
    compare(
        "reduce_by_key" + of,
        [&] { kiln::reduce_by_key_into(on_, keys, values, firsts, out, found_); },
        {peers::reduce_by_key(stream_, native_pointer(keys), native_pointer(values),
                              native_pointer(firsts), native_pointer(out), native_pointer(found_),
                              count)},
        firsts.view(), out.view(), found_.view());
    compare(
        "run_lengths" + of, [&] { kiln::run_lengths_into(on_, keys, firsts, sizes, found_); },
        {peers::run_lengths(stream_, native_pointer(keys), native_pointer(firsts),
                            native_pointer(sizes), native_pointer(found_), count)},
        firsts.view(), sizes.view(), found_.view());
    compare(
        "unique" + of, [&] { kiln::unique_into(on_, keys, firsts, found_); },
        {peers::unique(stream_, native_pointer(keys), native_pointer(firsts),
                       native_pointer(found_), count)},
        firsts.view(), found_.view());
  }

  /// The peer is the faster of two of cuSPARSE's algorithms, each after its preprocessing.
  template <class T>
  void product(const std::string& title, const kiln::CsrMatrix<T>& matrix, int width) {
    const auto rows = static_cast<int>(matrix.row_count());
    auto in = random<T>(rows * width, -3, 3);
    auto out = gpu_.allocate<T>(rows * width);
    const auto ours = [&] {
      if (width == 1) return kiln::sparse_multiply(on_, matrix, in, out);
      kiln::sparse_multiply(on_, matrix, in.view().as_2d({width, rows}),
                            out.view().as_2d({width, rows}));
    };
    const auto theirs = [&](int algorithm) {
      return peers::multiply<T>(stream_, for_peer(matrix), native_pointer(in), native_pointer(out),
                                width, algorithm);
    };
    const std::string factor = width == 1 ? "a vector" : std::to_string(width) + " columns";
    compare(title + type_name<T>() + ", times " + factor, ours, {theirs(1), theirs(2)}, out.view());
  }

  /// Of a cube with that side.
  template <class T>
  kiln::CsrMatrix<T> seven_points(int side) {
    const int n = side * side * side;
    const auto for_each_neighbour = [side](int cell, auto visit) {
      for (int step = side * side; step > 0; step /= side) {
        if (cell / step % side > 0) visit(cell - step);
      }
      visit(cell);
      for (int step = 1; step <= side * side; step *= side) {
        if (cell / step % side < side - 1) visit(cell + step);
      }
    };
    const int values = 7 * n - 6 * side * side;
    kiln::CsrMatrix<T> matrix{n, gpu_.allocate<int>(n + 1), gpu_.allocate<int>(values),
                              gpu_.allocate<T>(values)};
    const View<int> offsets = matrix.offsets;
    gpu_.launch(n, [=](Index1D cell) { for_each_neighbour(cell, [&](int) { ++offsets[cell]; }); });
    kiln::exclusive_scan(on_, offsets, offsets);
    gpu_.launch(n,
                [=, columns = matrix.columns.view(), weights = matrix.values.view()](Index1D cell) {
                  int at = offsets[cell];
                  for_each_neighbour(cell, [&](int other) {
                    columns[at] = other;
                    weights[at++] = other == cell ? 6 : -1;
                  });
                });
    return matrix;
  }

  /// Square, with random columns.
  template <class T>
  kiln::CsrMatrix<T> scattered(const Lengths& lengths, int values) {
    auto offsets = offsets_for(lengths, values);
    const int n = static_cast<int>(offsets.size()) - 1;
    return {n, std::move(offsets), random<int>(values, 0, n - 1), random<T>(values, -1, 1)};
  }

  template <class T>
  void solver() {
    const auto matrix = seven_points<T>(256);
    const auto n = static_cast<int>(matrix.row_count());
    auto right_side = random<T>(n, -3, 3);
    auto buffers = std::array{gpu_.allocate<T>(n), gpu_.allocate<T>(n), gpu_.allocate<T>(n),
                              gpu_.allocate<T>(n)};
    auto numbers = gpu_.allocate<T>(5);
    const View<T> x = buffers[0], r = buffers[1], p = buffers[2], q = buffers[3];
    const View<T> rr = numbers.view().subview(0, 1), pq = numbers.view().subview(1, 1),
                  next_rr = numbers.view().subview(2, 1);
    kiln::Recording<> iteration = kiln::record(gpu_, [&] {
      kiln::sparse_multiply(on_, matrix, p, q);
      kiln::transform_reduce_into(on_, p, q, pq, 0, std::plus{}, std::multiplies{});
      kiln::reduce_over_into(on_, n, next_rr, 0, std::plus{}, [=](Index1D i) {
        const T step = rr[0] / pq[0];
        x[i] += step * p[i];
        r[i] -= step * q[i];
        return r[i] * r[i];
      });
      gpu_.launch(n, [=](Index1D i) { p[i] = r[i] + next_rr[0] / rr[0] * p[i]; });
      gpu_.copy(next_rr, rr);
    });
    const auto restart = [&] {
      kiln::fill(on_, x, 0);
      gpu_.copy(right_side, r);
      gpu_.copy(right_side, p);
      kiln::transform_reduce_into(on_, r, r, rr, 0, std::plus{}, std::multiplies{});
      gpu_.synchronize();
    };
    const auto wait = [&] { gpu_.synchronize(); };
    const std::vector<Side> sides{
        {[&] { iteration.replay(); }, wait, restart},
        {peers::conjugate_gradients<T>(stream_, for_peer(matrix), native_pointer(x),
                                       native_pointer(r), native_pointer(p), native_pointer(q),
                                       native_pointer(numbers)),
         wait, restart}};
    std::vector<double> residuals;
    for (const Side& side : sides) {
      sample(side, sampling.calls);
      residuals.push_back(gpu_.download(rr)[0]);
    }
    report(std::string("Conjugate gradients, 256^3") + type_name<T>(), sides,
           std::abs(residuals[0] / residuals[1] - 1) < 1e-3);
  }

 private:
  static constexpr Sampling sampling{.calls = 5, .warm_ups = 2, .samples = 9};

  template <class T>
  static const char* type_name() {
    return sizeof(T) == 4 ? ", floats" : ", doubles";
  }

  template <class T>
  static peers::Csr<T> for_peer(const kiln::CsrMatrix<T>& matrix) {
    return {static_cast<int>(matrix.row_count()),   static_cast<int>(matrix.column_count),
            static_cast<int>(matrix.values.size()), native_pointer(matrix.offsets),
            native_pointer(matrix.columns),         native_pointer(matrix.values)};
  }

  template <class T>
  Buffer<T> random(int size, int low, int high) {
    auto values = gpu_.allocate_for_overwrite<T>(size);
    gpu_.launch(size, [low, high, seed = ++seed_, out = values.view()](Index1D index) {
      out[index] = static_cast<T>(kiln::Random(seed, index).integer(low, high));
    });
    return values;
  }

  /// So few that a float counts them all.
  template <class T>
  Buffer<T> sparse_ones(int size) {
    auto values = random<T>(size, 0, 31);
    kiln::transform(on_, values, values, [](T value) { return value == 0; });
    return values;
  }

  Buffer<int> offsets_for(const Lengths& lengths, int size) {
    kiln::Random generator;
    std::vector<int> offsets{0};
    while (offsets.back() < size) {
      const double length = lengths.least * std::pow(1 - generator.uniform<double>(), -0.9);
      offsets.push_back(std::min(
          offsets.back() + static_cast<int>(std::min<double>(length, lengths.most)), size));
    }
    return gpu_.upload(offsets);
  }

  /// Differs if any word does, or its place.
  template <class T>
  std::uint64_t digest(View<T> output) {
    const auto words = output.template cast<const std::uint32_t>();
    return kiln::reduce_over(
        on_, words.size(), std::uint64_t{0}, std::plus{}, [words](kiln::LongIndex1D at) {
          const std::uint32_t word =
              words[at] == 0x8000'0000 ? 0 : words[at];  // Zeros count alike.
          const std::uint64_t mixed =
              (word + (static_cast<std::uint64_t>(at) << 32)) * 0x9E3779B97F4A7C15;
          return (mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9;
        });
  }

  void compare(const std::string& title, const peers::Run& ours,
               const std::vector<peers::Run>& theirs, auto... outputs) {
    const auto wait = [&] { gpu_.synchronize(); };
    std::vector<Side> sides{{ours, wait}};
    for (const peers::Run& run : theirs) sides.push_back({run, wait});
    std::vector<std::uint64_t> digests;
    for (const Side& side : sides) {
      (kiln::fill(on_, outputs, 77), ...);
      side.call();
      digests.push_back((digest(outputs) + ...));
    }
    report(title, sides, std::ranges::count(digests, digests.front()) == std::ssize(digests));
  }

  void report(const std::string& title, const std::vector<Side>& sides, bool is_right) {
    const std::vector<Time> times = measure(sides, sampling);
    const double ours = times.front().total;
    const double theirs =
        std::ranges::min_element(times.begin() + 1, times.end(), {}, &Time::total)->total;
    table_.add(title, {ours, theirs, Ratio{ours / theirs, is_in_mean_}, Verdict{is_right}});
  }

  kiln::Accelerator& gpu_;
  kiln::Workspace on_;
  peers::Stream stream_;
  Buffer<std::int64_t> found_ = gpu_.allocate<std::int64_t>(1);
  int seed_ = 0;
  bool is_in_mean_ = true;
  Table table_{{"Algorithm", "kiln (ms)", "Peer (ms)", "Ratio", "Results"}};
};

void time_products(Bench& bench) {
  const Lengths even{"32 in a row", 32, 32};
  const Lengths skewed{"skewed rows", 2, 1 << 20};
  bench.product("7 points", bench.seven_points<float>(256), 1);
  bench.product("7 points", bench.seven_points<double>(256), 1);
  bench.product("7 points", bench.seven_points<float>(128), 32);
  for (const Lengths& lengths : {even, skewed}) {
    bench.product(lengths.title, bench.scattered<float>(lengths, 1 << 26), 1);
    bench.product(lengths.title, bench.scattered<double>(lengths, 1 << 26), 1);
    bench.product(lengths.title, bench.scattered<float>(lengths, 1 << 23), 64);
  }
}

bool run(const Names& parts) {
  kiln::Accelerator gpu =
      kiln::Context().create_accelerator(kiln::Backend::cuda, {.checked = false});
  std::printf("%s\nPeers: %s\n", to_string(gpu.device()).c_str(), peers::versions().c_str());
  Bench bench(gpu);
  for (const std::string& part : parts) {
    if (part == "folds") bench.folds();
    if (part == "selections") bench.selections();
    if (part == "segments") {
      for (const Lengths& lengths :
           {Lengths{"2 each", 2, 2}, Lengths{"16 each", 16, 16}, Lengths{"3000 each", 3000, 3000},
            Lengths{"65536 each", 65'536, 65'536}, Lengths{"skewed", 2, 1 << 24}}) {
        bench.segments(lengths);
      }
    }
    if (part == "sparse") time_products(bench);
    if (part == "solver") bench.solver<float>(), bench.solver<double>();
  }
  return bench.finish();
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) {
  return bench::exit_status([&] {
    return bench::run(bench::chosen_parts(count, arguments,
                                          {"folds", "selections", "segments", "sparse", "solver"}));
  });
}
