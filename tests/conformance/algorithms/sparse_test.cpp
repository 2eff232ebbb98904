// Sparse products. Their numbers are small and whole, so every sum is exact in any order.
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "conformance/algorithms/segment_properties.hpp"
#include "support/slow_tests.hpp"

namespace kiln::testing {
namespace {

using ::testing::ElementsAre;

class Sparse : public OnEachBackend {
 protected:
  static constexpr int column_count = 77;

  /// Calls `multiply(matrix, in, out)` for each mix of rows, where the two have `width` columns.
  void expect_products(int size, int width, auto multiply) {
    const auto columns = random_numbers(size, 0, column_count - 1);
    const auto values = random_numbers<float>(size, -3, 3);
    const auto dense = random_numbers<float>(column_count * width, -5, 5);
    const auto in = gpu.upload(dense);
    for (const auto& offsets : all_offsets(size)) {
      std::vector<float> expected((offsets.size() - 1) * width);
      for (std::size_t at = 0; at < expected.size(); ++at) {
        for (int term = offsets[at / width]; term < offsets[at / width + 1]; ++term) {
          expected[at] += values[term] * dense[columns[term] * width + at % width];
        }
      }
      const CsrMatrix<float> matrix{column_count, gpu.upload(offsets), gpu.upload(columns),
                                    gpu.upload(values)};
      Guarded<float> out(gpu, std::vector(expected.size(), 99.0F), aligned_offset);
      multiply(matrix, in.view(), out.view());
      EXPECT_TRUE(out.holds(expected)) << "for " << size << " values, and a width of " << width;
    }
  }
};
KILN_ON_EACH_BACKEND(Sparse);

TEST_P(Sparse, MultiplyAVector) {
  for (const int size : {0, 35, some_sizes(gpu).back()}) {
    expect_products(size, 1, [&](const auto& matrix, auto in, auto out) {
      sparse_multiply(gpu, matrix, in, out);
    });
  }
}

TEST_P(Sparse, MultiplyADenseMatrix) {
  for (const int width : {3, 8}) {
    expect_products(some_sizes(gpu).back(), width, [&](const auto& matrix, auto in, auto out) {
      sparse_multiply(gpu, matrix, in.as_2d({width, column_count}),
                      out.as_2d({width, static_cast<int>(matrix.row_count())}));
    });
  }
}

TEST_P(Sparse, MultiplyInPlaceAndByColumns) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  const CsrMatrix<int, std::int64_t> swap{2, gpu.upload<std::int64_t>({0, 1, 2}),
                                          gpu.upload<std::int64_t>({1, 0}), gpu.upload({10, -1})};
  auto table = gpu.upload(std::vector{1, 2, 3, 4, 5, 6, 7, 8}, Index2D{4, 2}, Layout::column_major);
  sparse_multiply(gpu, swap, table, table);
  EXPECT_THAT(table.download(), ElementsAre(50, 60, 70, 80, -1, -2, -3, -4));
  sparse_multiply(gpu, swap.view(), table.view().column(1), table.view().column(1));
  EXPECT_THAT(table.download(), ElementsAre(50, -20, 70, 80, -1, -60, -3, -4));
}

TEST_P(Sparse, ReportBadColumnsAndSizes) {
  auto in = gpu.allocate<float>(column_count * 8);
  auto out = gpu.allocate<float>(2 * 8);
  const View<float> x = in.view().subview(0, column_count);
  const View<float> y = out.view().subview(0, 2);
  for (const int bad : {-1, column_count}) {
    std::vector<int> columns(3000);
    columns[1500] = bad;
    const CsrMatrix<float> matrix{column_count, gpu.upload({0, 1, 3000}), gpu.upload(columns),
                                  gpu.allocate<float>(3000)};
    const auto is_reported = throws<KernelFault>("column " + std::to_string(bad), "77 columns");
    sparse_multiply(gpu, matrix, x, y);
    EXPECT_THAT([&] { gpu.synchronize(); }, is_reported);
    sparse_multiply(gpu, matrix, in.view().as_2d({8, column_count}), out.view().as_2d({8, 2}));
    EXPECT_THAT([&] { gpu.synchronize(); }, is_reported);
    EXPECT_THAT([&] { sparse_multiply(gpu, matrix, y, y); },
                throws<InvalidArgument>("77 columns", "2 rows"));
    EXPECT_THAT([&] { sparse_multiply(gpu, matrix, x, x); },
                throws<InvalidArgument>("2 rows", "77"));
  }
}

TEST_P(Sparse, ComeFromTripletsInAnyOrder) {
  KILN_SLOW_IN_SOFTWARE_IF(in_page);
  const Index2D extent{40, 300};
  for (const int size : {0, 1000}) {
    const auto rows = random_numbers(size, 100, 199);
    std::vector<int> columns = random_elements<int>(size);
    const auto values = random_numbers(size, 1, 1000);
    std::map<std::pair<int, int>, int> cells;
    for (int at = 0; at < size; ++at) cells[{rows[at], columns[at] &= 31}] += values[at];
    std::vector<int> offsets(extent.y + 1);
    std::vector<int> sorted_columns(size);
    std::vector<int> sums(size);
    for (int at = 0; const auto& [cell, sum] : cells) {
      sorted_columns[at] = cell.second;
      sums[at++] = sum;
      std::fill(offsets.begin() + cell.first + 1, offsets.end(), at);
    }
    const auto matrix =
        csr_from_triplets(gpu, extent, gpu.upload(rows), gpu.upload(columns), gpu.upload(values));
    EXPECT_EQ(matrix.column_count, extent.x);
    EXPECT_EQ(matrix.offsets.download(), offsets);
    EXPECT_EQ(matrix.columns.download(), sorted_columns);
    EXPECT_EQ(matrix.values.download(), sums);
  }
  const auto outside = gpu.upload({3, 40});
  EXPECT_THAT(
      [&] { return csr_from_triplets(gpu, extent, outside, outside, outside).offsets.download(); },
      throws<KernelFault>("column 40 is outside"));
}

}  // namespace
}  // namespace kiln::testing
