// Times matrix products beside cuBLAS, on the same memory and stream. Arguments may choose among
// "squares", "shapes", "fused", "portable" and "attention". With KILN_WGMMA=0, kiln uses mma.sync.

#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <cstdio>
#include <kiln/cuda.hpp>
#include <stdexcept>

#include "../../examples/attention.hpp"
#include "../harness/program.hpp"
#include "../harness/table.hpp"
#include "../harness/timing.hpp"
#include "problems.hpp"

namespace bench {
namespace {

using kiln::BFloat16;
using kiln::Half;
using kiln::Precision;
using kiln::cuda::native_pointer;

constexpr Shape square{4096, 4096, 4096};
constexpr Sampling sampling{.calls = 10, .warm_ups = 3, .samples = 9};

template <class T>
constexpr cudaDataType type_of = std::same_as<T, float>      ? CUDA_R_32F
                                 : std::same_as<T, double>   ? CUDA_R_64F
                                 : std::same_as<T, Half>     ? CUDA_R_16F
                                 : std::same_as<T, BFloat16> ? CUDA_R_16BF
                                 : std::same_as<T, int>      ? CUDA_R_32I
                                                             : CUDA_R_8I;

/// The host and the GPU may round a random float differently, so doubles have no less.
template <class Out>
double error_of(Precision precision) {
  return std::integral<Out> ? 0 : sizeof(Out) == 2 || precision == Precision::tf32 ? 0.03 : 1e-4;
}

float gelu(float x) {
  return 0.5F * x * (1 + std::tanh(0.7978845608F * (x + 0.044715F * x * x * x)));
}

class Bench {
 public:
  Bench() {
    check(cublasCreate(&blas_));
    check(cublasSetStream(blas_, kiln::cuda::native_stream(gpu_)));
    std::printf("%s\nPeer: cuBLAS %d.%d\n", to_string(gpu_.device()).c_str(), CUBLAS_VER_MAJOR,
                CUBLAS_VER_MINOR);
  }

  template <class In, class Out>
  void product(Table& table, const std::string& type, const Shape& shape,
               Precision precision = Precision::full) {
    Problem<In, Out> problem{gpu_, shape};
    compare(table, type + ", " + shape.title(), shape, by_kiln(problem, precision),
            by_cublas(problem, precision),
            [&] { return problem.is_right(error_of<Out>(precision)); });
  }

  void fused(Table& table) {
    Problem<BFloat16, BFloat16> problem{gpu_, square};
    const auto biases = random_buffer<float>(gpu_, square.columns, 3);
    const auto finish = [bias = biases.view()](float sum, kiln::Index3D place) {
      return gelu(sum + bias[place.x]);
    };
    const auto fusing = [&] {
      problem.with_views([&](auto a, auto b, auto c) { kiln::matmul(gpu_, a, b, c, finish); });
    };
    const auto in_turn = [&, multiply = by_cublas(problem, Precision::full).call] {
      multiply();
      const auto out = problem.out.view().as_2d({square.columns, square.rows});
      gpu_.launch(out.extent(), [=](kiln::Index2D place) {
        out[place] = finish(out[place], {place.x, place.y, 0});
      });
    };
    compare(table, "bfloat16 with a bias and GELU, " + square.title(), square, on_cuda(fusing),
            on_cuda(in_turn), [&] {
              return problem.is_right(0.03, [](double sum, std::int64_t x) {
                return gelu(static_cast<float>(sum) + element<float>(3, x));
              });
            });
  }

  /// Floats on another back end of the same GPU.
  void portable(Table& table, kiln::Backend backend) {
    kiln::Accelerator other = kiln::Context().create_accelerator(backend, {.checked = false});
    Problem<float, float> ours{other, square};
    Problem<float, float> theirs{gpu_, square};
    const Side side = by_kiln(ours, Precision::full);
    side.call();
    add(table, "float on " + std::string(name(backend)) + ", " + square.title(), square, side,
        by_cublas(theirs, Precision::full), ours.is_right(1e-4));
  }

  /// attention.py has the peer.
  void attention() {
    constexpr kiln::Index3D extent{128, 4096, 4 * 32};
    const auto all = random_buffer<BFloat16>(gpu_, 3 * extent.size(), 1);
    const auto part = [&](int index) {
      return all.view().subview(index * extent.size(), extent.size()).as_3d(extent);
    };
    auto out = gpu_.allocate<BFloat16>(extent);
    const auto attend = [&] { attention::run<extent.x>(gpu_, part(0), part(1), part(2), out); };
    std::printf("\nAttention, 4 x 32 heads of 4096 x 128: %.3f ms\n",
                measure({on_cuda(attend)}, sampling)[0].total);
  }

 private:
  static void check(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
  }

  Side on_cuda(std::function<void()> call) {
    return {std::move(call), [this] { cudaStreamSynchronize(kiln::cuda::native_stream(gpu_)); }};
  }

  template <class In, class Out>
  static Side by_kiln(Problem<In, Out>& problem, Precision precision) {
    return {[&, precision] {
              problem.with_views(
                  [&](auto a, auto b, auto c) { kiln::matmul(problem.gpu, a, b, c, precision); });
            },
            [&] { problem.gpu.synchronize(); }};
  }

  /// Its matrices are by columns, so it makes the transposed product.
  template <class In, class Out>
  Side by_cublas(Problem<In, Out>& problem, Precision precision) {
    return on_cuda([this, precision, shape = problem.shape, left = native_pointer(problem.left),
                    right = native_pointer(problem.right), out = native_pointer(problem.out)] {
      const std::conditional_t<sizeof(Out) == 2, float, Out> one = 1, zero = 0;
      const cublasComputeType_t sums = precision == Precision::tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32
                                       : std::same_as<Out, double>  ? CUBLAS_COMPUTE_64F
                                       : std::same_as<Out, int>     ? CUBLAS_COMPUTE_32I
                                                                    : CUBLAS_COMPUTE_32F;
      const auto [rows, columns, depth, batches, turns_left, turns_right] = shape;
      const auto turn = [](bool turns) { return turns ? CUBLAS_OP_T : CUBLAS_OP_N; };
      check(cublasGemmStridedBatchedEx(
          blas_, turn(turns_right), turn(turns_left), columns, rows, depth, &one, right,
          type_of<In>, turns_right ? depth : columns, std::int64_t{depth} * columns, left,
          type_of<In>, turns_left ? rows : depth, std::int64_t{depth} * rows, &zero, out,
          type_of<Out>, columns, std::int64_t{rows} * columns, batches, sums, CUBLAS_GEMM_DEFAULT));
    });
  }

  static void compare(Table& table, const std::string& title, const Shape& shape, const Side& ours,
                      const Side& theirs, const auto& is_right) {
    ours.call();
    const bool is_ours_right = is_right();
    theirs.call();
    add(table, title, shape, ours, theirs, is_right() && is_ours_right);
  }

  static void add(Table& table, const std::string& title, const Shape& shape, const Side& ours,
                  const Side& theirs, bool is_right) {
    const std::vector<Time> times = measure({ours, theirs}, sampling);
    table.add(title, {times[0].total, shape.operations() / times[0].total / 1e9, times[1].total,
                      Ratio{times[0].total / times[1].total}, Verdict{is_right}});
  }

  kiln::Accelerator gpu_ =
      kiln::Context().create_accelerator(kiln::Backend::cuda, {.checked = false});
  cublasHandle_t blas_ = nullptr;
};

void time_squares(Bench& bench, Table& table) {
  bench.product<BFloat16, BFloat16>(table, "bfloat16", square);
  bench.product<Half, Half>(table, "half", square);
  bench.product<float, float>(table, "float", square);
  bench.product<float, float>(table, "TF32", square, Precision::tf32);
  bench.product<double, double>(table, "double", square);
  bench.product<std::int8_t, int>(table, "int8", {4096, 4096, 4096, 1, false, true});
}

void time_shapes(Bench& bench, Table& table) {
  for (const Shape& shape :
       {Shape{4095, 4097, 4099}, Shape{3000, 5000, 1000, 1, false, true},
        Shape{16, 8192, 8192, 1, false, true}, Shape{512, 512, 64, 256, false, true},
        Shape{256, 256, 65'536, 1, true, false}, Shape{1024, 1024, 1024}}) {
    bench.product<BFloat16, BFloat16>(table, "bfloat16", shape);
  }
  for (const Shape& shape : {Shape{16'384, 1, 4096}, Shape{1, 4096, 16'384}, Shape{1001, 999, 1003},
                             Shape{64, 64, 64, 4096}}) {
    bench.product<float, float>(table, "float", shape);
  }
}

bool run(const Names& parts) {
  Bench bench;
  bool is_right = true;
  for (const std::string& part : parts) {
    if (part == "attention") {
      bench.attention();
      continue;
    }
    Table table({"Product, as rows x columns x depth", "kiln (ms)", "TFLOP/s", "cuBLAS (ms)",
                 "Ratio", "Results"});
    if (part == "squares") time_squares(bench, table);
    if (part == "shapes") time_shapes(bench, table);
    if (part == "fused") bench.fused(table);
    if (part == "portable") {
      for (const auto backend : {kiln::Backend::webgpu, kiln::Backend::opencl})
        bench.portable(table, backend);
    }
    is_right &= table.finish();
  }
  return is_right;
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) {
  return bench::exit_status([&] {
    return bench::run(bench::chosen_parts(count, arguments,
                                          {"squares", "shapes", "fused", "portable", "attention"}));
  });
}
