// Matrix products, against the host's in a wider type.
#include <cmath>
#include <cstdint>
#include <kiln/matmul.hpp>
#include <kiln/recording.hpp>
#include <limits>
#include <vector>

#include "conformance/matrices/matrices.hpp"
#include "support/slow_tests.hpp"

namespace kiln::testing {
namespace {

using detail::MatrixUnit;
using detail::matrix::MatmulTuning;
using enum Placing;

struct Case {
  int rows, columns, depth;
  Placing left = by_rows, right = by_rows, out = by_rows;
  int batches = 1;
};

std::ostream& operator<<(std::ostream& out, const Case& given) {
  return out << given.batches << " of " << given.rows << " x " << given.columns << " x "
             << given.depth << ", placed " << int(given.left) << int(given.right) << int(given.out);
}

class Matmul : public OnEachBackend {
 protected:
  bool is_quick() const {
    const DeviceKind kind = gpu.device().properties().kind;
    return kind == DeviceKind::gpu || (kind == DeviceKind::cpu && !is_short_run());
  }

  template <class In, class Out>
  void expect_product(const Case& given, Precision precision = Precision::full,
                      const MatmulTuning* tuning = nullptr) {
    Matrices<In> left(gpu, {given.depth, given.rows, given.batches}, given.left, 1);
    Matrices<In> right(gpu, {given.columns, given.depth, given.batches}, given.right, 2);
    Matrices<Out> out(gpu, {given.columns, given.rows, given.batches}, given.out, 3);
    detail::matrix::multiply(gpu, left.batch(), right.batch(), out.batch(), std::identity{},
                             precision == Precision::tf32, tuning);
    EXPECT_TRUE(out.are(product_of(left, right))) << "for " << given;
  }

  /// A tile and a thin product, and where there is time, each way that the operands may lie.
  template <class In, class Out>
  void expect_products(Precision precision = Precision::full) {
    expect_product<In, Out>({37, 70, 45, by_rows, by_columns}, precision);
    expect_product<In, Out>({1, 72, 300}, precision);
    if (!is_quick()) return;
    for (const Placing left : {padded_rows, padded_columns}) {
      for (const Placing right : {padded_rows, padded_columns})
        expect_product<In, Out>({150, 131, 301, left, right, padded_rows}, precision);
      expect_product<In, Out>({520, 3, 1000, left, padded_columns}, precision);
    }
    expect_product<In, Out>({65, 130, 133, odd_rows, with_gaps, by_columns, 3}, precision);
  }

  /// Each shape of the device's table, whole and ragged, by each unit that can take it.
  template <class In, class Out>
  void expect_each_shape(Precision precision = Precision::full) {
    using Sum = detail::matrix::SumFor<In, Out>;
    const auto arithmetic = detail::matrix::arithmetic_of<Sum, In>(precision == Precision::tf32);
    const MatmulTuning all = detail::matrix::matmul_tuning_for(gpu.device(), arithmetic);
    for (MatmulTuning::Choice choice : all.tiles) {
      const int best = choice.shape.best_unit;
      for (int unit = best; unit >= std::min(best, int(MatrixUnit::warps)); --unit) {
        SCOPED_TRACE(::testing::Message()
                     << choice.shape.rows << " x " << choice.shape.columns << " by unit " << unit);
        MatmulTuning one = all;
        choice.shape.best_unit = unit;
        one.tiles = {choice};
        one.split_cost = std::numeric_limits<double>::max();
        for (const double time : {0.0, one.split_cost}) {  // With bulk copies, and without.
          one.least_time_for_maps = time;
          expect_product<In, Out>({choice.shape.rows + 9, choice.shape.columns + 8, 700,
                                   padded_rows, padded_rows, padded_rows},
                                  precision, &one);
        }
      }
    }
  }
};
KILN_ON_EACH_BACKEND(Matmul);

TEST_P(Matmul, OfFloats) { expect_products<float, float>(); }
TEST_P(Matmul, OfHalves) {
  KILN_SLOW_IN_SOFTWARE_IF(GetParam() == Backend::opencl);
  expect_products<Half, float>();
}
TEST_P(Matmul, OfBFloat16) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  expect_products<BFloat16, BFloat16>();
}
TEST_P(Matmul, OfBytes) {
  KILN_SLOW_IN_SOFTWARE_IF(GetParam() == Backend::opencl);
  expect_products<std::int8_t, int>();
}
TEST_P(Matmul, OfDoubles) {
  KILN_NEEDS(Feature::doubles);
  KILN_SLOW_IN_SOFTWARE_IF(GetParam() != Backend::opencl);
  expect_products<double, double>();
}
TEST_P(Matmul, OfTf32) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  expect_products<float, float>(Precision::tf32);
}

TEST_P(Matmul, WithEachTileOfFloats) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  expect_each_shape<float, float>();
}

class MatmulOnTensorCores : public Matmul {};
INSTANTIATE_TEST_SUITE_P(, MatmulOnTensorCores, ::testing::Values(Backend::cuda),
                         ::testing::PrintToStringParamName());

TEST_P(MatmulOnTensorCores, WithEachTileOfTf32) {
  expect_each_shape<float, float>(Precision::tf32);
}
TEST_P(MatmulOnTensorCores, WithEachTileOfHalves) { expect_each_shape<Half, float>(); }
TEST_P(MatmulOnTensorCores, WithEachTileOfBytes) { expect_each_shape<std::int8_t, int>(); }
TEST_P(MatmulOnTensorCores, WithEachTileOfDoubles) { expect_each_shape<double, double>(); }

TEST_P(MatmulOnTensorCores, WithBulkCopiesOfBatchesAndParts) {
  MatmulTuning tuning =
      detail::matrix::matmul_tuning_for(gpu.device(), detail::matrix::Arithmetic::narrow_floats);
  tuning.least_time_for_maps = tuning.split_cost = 0;
  tuning.tiles.resize(1);
  tuning.cores = 12;
  for (const Placing placing : {padded_rows, padded_columns, odd_rows}) {
    expect_product<Half, float>({70, 33, 3001, placing, placing, by_rows, 3}, Precision::full,
                                &tuning);
  }
}

TEST_P(MatmulOnTensorCores, WithSeveralTilesForEachGroup) {
  MatmulTuning all =
      detail::matrix::matmul_tuning_for(gpu.device(), detail::matrix::Arithmetic::narrow_floats);
  all.least_time_for_maps = 0;
  all.cores = 2;
  for (const MatmulTuning::Choice& choice : all.tiles) {
    MatmulTuning one = all;
    one.tiles = {choice};
    for (const int depth : {130, 450}) {  // Fewer slices than stages, and more.
      expect_product<Half, float>({300, 520, depth, padded_rows, padded_rows, padded_rows, 2},
                                  Precision::full, &one);
    }
  }
}

TEST_P(MatmulOnTensorCores, EndWhenTheFinishFaults) {
  const auto matrix = gpu.allocate<Half>(Index2D{3072, 3072});
  auto out = gpu.allocate<float>(matrix.extent());
  for (const int end : {1, 3072}) {
    matmul(gpu, matrix, matrix, out, [end](float sum, Index2D place) {
      if (place.x < end && place.y < end) throw std::runtime_error("in the finish");
      return sum;
    });
    EXPECT_THROW(gpu.synchronize(), KernelFault);
  }
}

TEST_P(Matmul, OfEdgeSizes) {
  for (const Case& given : {Case{0, 5, 3}, Case{5, 0, 3}, Case{20, 19, 0}, Case{1, 1, 1},
                            Case{90, 80, 1}, Case{3, 3, 3, by_rows, by_rows, by_rows, 0},
                            Case{3, 3, 3, by_rows, by_rows, by_rows, 200}}) {
    expect_product<float, float>(given);
  }
}

TEST_P(Matmul, SplitALongDepth) {
  KILN_SLOW_IN_SOFTWARE_IF(GetParam() == Backend::webgl);
  expect_product<float, float>({1, 1, 20'001});
  expect_product<float, float>({9, 20, 5000, by_columns, odd_rows, with_gaps, 1});
}

TEST_P(Matmul, OfRandomSizesAndLayouts) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  Random random(7);
  const auto size = [&] { return random.integer(1, 1 << random.integer(1, 8)); };
  const auto placing = [&] { return static_cast<Placing>(random.integer(0, int(with_gaps))); };
  for (int round = 0; round < (is_quick() ? 16 : 4); ++round) {
    const Case given{size(),    size(),    3 * size(),          placing(),
                     placing(), placing(), random.integer(1, 3)};
    round % 2 == 0 ? expect_product<float, float>(given) : expect_product<Half, float>(given);
  }
}

TEST_P(Matmul, KeepTheFullPrecisionOfFloats) {
  constexpr int depth = 64;
  const auto normal = [](std::uint64_t seed) {
    return [random = Random(seed)]() mutable { return random.normal(); };
  };
  Matrices<float> left(gpu, {depth, 40, 1}, by_rows, normal(1));
  Matrices<float> right(gpu, {70, depth, 1}, by_columns, normal(2));
  Matrices<float> out(gpu, {70, 40, 1}, by_rows, 3);
  const auto bound = [&](double unit) {
    return [&, unit](Index3D place) {
      double sum = 0;
      for (int k = 0; k < depth; ++k)
        sum += std::abs(left[{k, place.y, 0}] * right[{place.x, k, 0}]);
      return unit * sum;
    };
  };
  matmul(gpu, left.batch(), right.batch(), out.batch());
  EXPECT_TRUE(out.are(product_of(left, right), bound(depth * 0x1p-24)));
  matmul(gpu, left.batch(), right.batch(), out.batch(), Precision::tf32);
  EXPECT_TRUE(out.are(product_of(left, right), bound(0x1p-9 + depth * 0x1p-23)));
}

TEST_P(Matmul, OfTheLargestBytes) {
  const auto left = gpu.upload(std::vector<std::uint8_t>(32 * 64, 255));
  auto out = gpu.allocate<int>(Index2D{32, 32});
  matmul(gpu, left.view().as_2d({64, 32}), left.view().as_2d({32, 64}), out);
  EXPECT_THAT(out.download(), ::testing::Each(255 * 255 * 64));
}

TEST_P(Matmul, FinishEachElementOnce) {
  std::vector<Case> cases{{37, 70, 45, by_rows, by_rows, by_columns}, {2, 90, 700}};
  if (is_quick()) cases.insert(cases.end(), {{300, 272, 64}, {9, 20, 5000}});
  for (const Case& given : cases) {
    Matrices<float> left(gpu, {given.depth, given.rows, 1}, given.left, 1);
    Matrices<float> right(gpu, {given.columns, given.depth, 1}, given.right, 2);
    Matrices<float> out(gpu, {given.columns, given.rows, 1}, given.out, 3);
    matmul(gpu, left.matrix(), right.matrix(), out.matrix(),
           [old = out.matrix()](float sum, Index2D place) {
             return sum + 2 * old[place] + static_cast<float>(place.x - 3 * place.y);
           });
    EXPECT_TRUE(out.are([&](Index3D place) {
      return product_of(left, right)(place) + 2 * out[place] + place.x - 3 * place.y;
    })) << "for "
        << given;
  }
}

TEST_P(Matmul, ShareAMatrixWithABatch) {
  Matrices<float> left(gpu, {45, 37, 3}, by_rows, 1);
  Matrices<float> right(gpu, {70, 45, 1}, by_columns, 2);
  Matrices<float> out(gpu, {70, 37, 3}, by_rows, 3);
  matmul(gpu, left.batch(), right.batch(), out.batch());
  EXPECT_TRUE(out.are(product_of(left, right)));
}

TEST_P(Matmul, TakeVectors) {
  const auto matrix = gpu.upload({1.0F, 2.0F, 3.0F, 4.0F, 5.0F, 6.0F});
  const auto vector = gpu.upload({1.0F, 10.0F, 100.0F});
  auto out = gpu.allocate<float>(2);
  const auto number = [](float sum, int index) {
    return sum + 1000.0F * static_cast<float>(index);
  };
  matmul(gpu, matrix.view().as_2d({3, 2}), vector, out, number);
  EXPECT_EQ(out.download(), (std::vector{321.0F, 1654.0F}));
  matmul(gpu, vector, matrix.view().as_2d({2, 3}), out, number);
  EXPECT_EQ(out.download(), (std::vector{531.0F, 1642.0F}));
}

TEST_P(Matmul, ReadOperandsBeforeWritingOverThem) {
  Matrices<float> square(gpu, {70, 70, 1}, by_rows, 1);
  const auto square_it = [&](Workspace on) {
    matmul(on, square.batch(), square.batch(), square.batch());
  };
  auto scratch = gpu.allocate<std::byte>(scratch_bytes(gpu, square_it));
  square_it({gpu, scratch});
  EXPECT_TRUE(square.are(product_of(square, square)));
}

TEST_P(Matmul, CanBeRecorded) {
  Matrices<float> left(gpu, {45, 37, 1}, by_rows, 1);
  Matrices<float> right(gpu, {70, 45, 1}, by_columns, 2);
  Matrices<float> out(gpu, {70, 37, 1}, by_rows, 3);
  const auto product = record(gpu, [&] { matmul(gpu, left.batch(), right.batch(), out.batch()); });
  EXPECT_TRUE(out.are([&](Index3D place) { return out[place]; }));
  product.replay();
  EXPECT_TRUE(out.are(product_of(left, right)));
}

TEST_P(Matmul, GoPastTheBoundOnVariants) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  gpu = context.create_accelerator(GetParam(), {.max_variants = 1});
  for (const Placing placing : {by_rows, by_columns}) {
    expect_product<float, float>({37, 70, 45, by_rows, placing});
    expect_product<float, float>({1, 72, 300, by_rows, placing});
  }
}

TEST_P(Matmul, RefuseSizesThatDoNotFit) {
  const auto refuses = [&](Index3D left, Index3D right, Index3D out, const char* reason) {
    auto a = gpu.allocate<float>(left), b = gpu.allocate<float>(right),
         c = gpu.allocate<float>(out);
    EXPECT_THAT([&] { matmul(gpu, a.view(), b.view(), c.view()); },
                throws<InvalidArgument>("matmul", reason));
  };
  refuses({3, 2, 1}, {5, 4, 1}, {5, 2, 1},
          "the left side has 3 columns, and the right side has 4 rows");
  refuses({3, 2, 1}, {5, 3, 1}, {5, 7, 1}, "the left side has 2 rows, and the output has 7");
  refuses({3, 2, 1}, {5, 3, 1}, {6, 2, 1}, "the right side has 5 columns, and the output has 6");
  refuses({3, 2, 2}, {5, 3, 1}, {5, 2, 3}, "a batch has 2 matrices, and the output has 3");
}

}  // namespace
}  // namespace kiln::testing
