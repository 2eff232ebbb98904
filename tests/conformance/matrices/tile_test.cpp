// Tiles and panels in kernels of the user's.
#include <algorithm>
#include <functional>
#include <kiln/tile.hpp>

#include "conformance/matrices/matrices.hpp"
#include "support/slow_tests.hpp"

namespace kiln::testing {
namespace {

using enum Placing;

constexpr int columns = 64;

class MatrixTiles : public OnEachBackend {
 protected:
  void SetUp() override { KILN_NEEDS(Feature::warps); }

  /// Four warps are a warpgroup. Fewer are quicker where a driver emulates them.
  int threads() const { return gpu.device().properties().kind == DeviceKind::gpu ? 128 : 64; }

  std::vector<std::pair<Placing, Placing>> placings() const {
    if (threads() < 128) return {{padded_rows, by_columns}};
    return {{padded_rows, padded_rows}, {padded_columns, padded_columns}, {odd_rows, with_gaps}};
  }
};
KILN_ON_EACH_BACKEND(MatrixTiles);

Index2D own_corner(int rows) { return {grid::index().x * columns, grid::index().y * rows}; }

TEST_P(MatrixTiles, LoadMapAndStorePastTheEdges) {
  Matrices<float> in(gpu, {70, 66, 1}, by_columns, 1);
  Matrices<int> out(gpu, {72, 69, 1}, by_rows, 2);
  gpu.launch(Groups{{2, 2}, threads()}, [from = in.matrix(), to = out.matrix()] {
    Tile<float, 64, columns> tile;
    tile.load(from, own_corner(64) - Index2D{1, 2});
    const auto mark = [](float value, int seven, Index2D place) {
      return static_cast<int>(value) + seven * place.x + 1000 * place.y;
    };
    map_tiles(mark, tile, Tile<int, 64, 1>(7)).store(to, own_corner(64));
  });
  EXPECT_TRUE(out.are([&](Index3D place) {
    return in[place - Index3D{1, 2, 0}] + 7 * (place.x % columns) + 1000 * (place.y % 64);
  }));
}

TEST_P(MatrixTiles, ReduceRows) {
  Matrices<float> in(gpu, {columns, 60, 1}, by_rows, 1);
  Matrices<float> sums(gpu, {1, 60, 1}, padded_rows, 2);
  Matrices<float> shifted(gpu, {columns, 60, 1}, by_rows, 3);
  gpu.launch(Groups{1, threads()},
             [from = in.matrix(), column = sums.matrix(), to = shifted.matrix()] {
               Tile<float, 64, columns> tile;
               tile.load(from);
               const auto totals = tile.reduce_rows(std::plus());
               totals.store(column);
               map_tiles(std::minus(), tile, totals).store(to);
             });
  const auto sum = [&](Index3D place) {
    double total = 0;
    for (int x = 0; x < columns; ++x) total += in[{x, place.y, 0}];
    return total;
  };
  EXPECT_TRUE(sums.are(sum));
  EXPECT_TRUE(shifted.are([&](Index3D place) { return in[place] - sum(place); }));
}

template <class In, class Sum>
void add_twice(View2D<const In> left, View2D<const In> right, View2D<Sum> out) {
  Tile<Sum, 64, columns> sums;
  sums.load(out, own_corner(64));
  for (int round = 0; round < 2; ++round) sums.multiply_add(left, right, own_corner(64));
  sums.store(out, own_corner(64));
}

template <class In, class Sum>
void expect_products(Accelerator& gpu, int threads, const auto& placings) {
  for (const auto& [left_placing, right_placing] : placings) {
    Matrices<In> left(gpu, {141, 66, 1}, left_placing, 1);
    Matrices<In> right(gpu, {70, 141, 1}, right_placing, 2);
    Matrices<Sum> out(gpu, {70, 66, 1}, by_rows, 3);
    gpu.launch<add_twice<In, Sum>>(Groups{{2, 2}, threads}, left.matrix(), right.matrix(),
                                   out.matrix());
    EXPECT_TRUE(out.are([&](Index3D place) {
      return out[place] + 2 * product_of(left, right)(place);
    })) << "placed "
        << int(left_placing);
  }
}

TEST_P(MatrixTiles, AddProductsOfFloats) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  expect_products<float, float>(gpu, threads(), placings());
}

TEST_P(MatrixTiles, AddProductsOfHalves) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  expect_products<Half, float>(gpu, threads(), placings());
}

TEST_P(MatrixTiles, AddProductsOfBytes) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  expect_products<std::int8_t, int>(gpu, threads(), placings());
}

/// Sets `out` to (a b) c, for 64 rows.
void multiply_three(View2D<const Half> a, View2D<const Half> b, View2D<const Half> c,
                    View2D<float> out) {
  constexpr int step = 32;
  const Panel<Half, 64, 16> first(a);
  Panel<Half, 16, step> second(b);
  Panel<Half, step, columns> third(c);
  Tile<float, 64, columns> sums;
  for (int start = 0; start < b.extent().x; start += step) {
    Tile<float, 64, step> part;
    part.multiply_add(first, second);
    second.move_to({start + step, 0});
    sums.multiply_add(map_tiles([](float value) { return Half(value); }, part), third);
    third.move_to({0, start + step});
  }
  sums.store(out);
}

TEST_P(MatrixTiles, MultiplyPanelsAndTiles) {
  KILN_SLOW_IN_SOFTWARE_IF(GetParam() == Backend::opencl || in_page);
  for (const auto& [placing, other_placing] : placings()) {
    Matrices<Half> a(gpu, {20, 61, 1}, placing, 1);  // The panel leaves out its last columns.
    Matrices<Half> b(gpu, {75, 20, 1}, other_placing, 2);
    Matrices<Half> c(gpu, {50, 75, 1}, placing, 3);
    Matrices<float> out(gpu, {50, 61, 1}, by_rows, 4);
    gpu.launch<multiply_three>(Groups{1, threads()}, a.matrix(), b.matrix(), c.matrix(),
                               out.matrix());
    EXPECT_TRUE(out.are([&](Index3D place) {
      double sum = 0;
      for (int j = 0; j < 75; ++j) {
        for (int k = 0; k < 16; ++k) sum += a[{k, place.y, 0}] * b[{j, k, 0}] * c[{place.x, j, 0}];
      }
      return sum;
    })) << "placed "
        << int(placing);
  }
}

void fill_tile(View2D<float> out) { Tile<float, 64, 256>(1).store(out); }

TEST_P(MatrixTiles, RefuseAGroupThatCannotHoldThem) {
  auto out = gpu.allocate<float>(Index2D{1, 1});
  const auto fill_with = [&](int count) {
    return [&, count] {
      gpu.launch<fill_tile>(Groups{1, count}, out);
      gpu.synchronize();
    };
  };
  EXPECT_THAT(fill_with(96), throws<KernelFault>("64 rows cannot be shared among 96 threads"));
  EXPECT_THAT(fill_with(32), throws<KernelFault>("16384 elements is too large for 32 threads"));
}

void multiply_with_fault(View2D<const Half> matrix, View2D<float> out, int first, int last) {
  Panel<Half, 64, 64> left(matrix), right(matrix);
  Tile<float, 64, 64> sums;
  for (int turn = 0; turn < 3; ++turn) {
    const int thread = group::linear_index();
    if (turn == 1 && thread >= first && thread <= last) throw std::runtime_error("in the middle");
    sums.multiply_add(left, right);
    right.move_to({0, turn});
    sums.multiply_add(matrix, matrix);
  }
  sums.store(out);
}

TEST_P(MatrixTiles, EndWhenSomeThreadsFault) {
  KILN_SLOW_IN_SOFTWARE_IF(GetParam() != Backend::cpu && GetParam() != Backend::debug);
  auto matrix = gpu.allocate<Half>(Index2D{64, 64});
  auto out = gpu.allocate<float>(Index2D{64, 64});
  for (const auto& [first, last] : {std::pair(0, 0), {32, 63}, {1, 127}}) {
    gpu.launch<multiply_with_fault>(Groups{3, 128}, matrix, out, first, last);
    EXPECT_THROW(gpu.synchronize(), KernelFault);
  }
}

void hold_too_much(View2D<const Half> matrix, View2D<float> out) {
  const Panel<Half, 256, 256> left(matrix), right(matrix);
  const Panel<Half, 256, 32> narrow(matrix);
  Tile<float, 256, 32> sums;
  sums.multiply_add(left, narrow);
  sums.multiply_add(right, narrow);
  sums.store(out);
}

TEST_P(MatrixTiles, RefusePanelsThatOutgrowSharedMemory) {
  if (GetParam() != Backend::cuda) GTEST_SKIP() << "only cuda keeps panels in shared memory";
  auto matrix = gpu.allocate<Half>(Index2D{64, 64});
  auto out = gpu.allocate<float>(Index2D{64, 64});
  EXPECT_THAT([&] { gpu.launch<hold_too_much>(Groups{1, 128}, matrix, out); },
              throws<UnsupportedFeature>("Make its tiles or panels smaller"));
}

}  // namespace
}  // namespace kiln::testing
