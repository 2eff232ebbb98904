// A sparse matrix times a vector, one row on each thread.

#include "sparse_product.hpp"

#include <random>

#include "../workload.hpp"

namespace bench {
namespace {

void sparse_product(kiln::Index1D row, kiln::View<const int> starts, kiln::View<const int> columns,
                    kiln::View<const float> values, kiln::View<const float> x,
                    kiln::View<float> y) {
  y[row] = row_product(row, starts, columns, values, x);
}

/// Rows have from 1 to 31 entries, in a band around the diagonal, as those of a mesh do.
struct Pattern {
  explicit Pattern(int n) {
    std::minstd_rand random(1);
    for (int row = 0; row < n; ++row) {
      int column = row + n - 1024;
      for (auto left = 1 + random() % 31; left > 0; --left) {
        column += static_cast<int>(1 + random() % 128);
        columns.push_back(column % n);
      }
      starts.push_back(static_cast<int>(columns.size()));
    }
  }

  std::vector<int> starts{0};
  std::vector<int> columns;
};

void run(kiln::Accelerator& gpu) {
  constexpr int n = 1 << 22;
  const Pattern pattern(n);
  const std::vector<float> values = random_floats(pattern.columns.size(), -1, 1);
  const std::vector<float> x = random_floats(n, -1, 1);
  const auto reference = [&](std::size_t row) {
    double sum = 0;
    for (int at = pattern.starts[row]; at < pattern.starts[row + 1]; ++at) {
      sum += double{values[at]} * x[pattern.columns[at]];
    }
    return sum;
  };

  auto our_starts = gpu.upload(pattern.starts);
  auto our_columns = gpu.upload(pattern.columns);
  auto our_values = gpu.upload(values);
  auto our_x = gpu.upload(x);
  auto our_y = gpu.upload(poison(n));
  const Implementation ours{
      [&] { gpu.launch<sparse_product>(n, our_starts, our_columns, our_values, our_x, our_y); },
      [&] { return is_close(our_y.download(), reference, 1e-6); }};

  const peer::Array peer_starts(pattern.starts);
  const peer::Array peer_columns(pattern.columns);
  const peer::Array peer_values(values);
  const peer::Array peer_x(x);
  const peer::Array peer_y(poison(n));
  const Implementation theirs{[&] {
                                peer::sparse_product(n, peer_starts.data(), peer_columns.data(),
                                                     peer_values.data(), peer_x.data(),
                                                     peer_y.data());
                              },
                              [&] { return is_close(peer_y.download(), reference, 1e-6); }};
  compare(gpu, "Sparse matrix times vector, " + power_of_two(n) + " rows", ours, theirs);
}

const Workload workload("sparse_product", run);

}  // namespace
}  // namespace bench
