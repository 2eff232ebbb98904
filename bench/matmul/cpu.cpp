// Times matrix products on cpu beside OpenBLAS, on the same cores.

#include <cblas.h>

#include <cstdio>

#include "../harness/program.hpp"
#include "on_host.hpp"

namespace bench {
namespace {

template <class T>
void multiply_by_openblas(const Shape& shape, const T* left, const T* right, T* out) {
  const auto [rows, columns, depth, batches, turns_left, turns_right] = shape;
  const auto turn = [](bool turns) { return turns ? CblasTrans : CblasNoTrans; };
  const auto call = [&](auto gemm, auto gemv) {
    if (columns == 1)
      return gemv(CblasRowMajor, CblasNoTrans, rows, depth, 1, left, depth, right, 1, 0, out, 1);
    if (rows == 1)
      return gemv(CblasRowMajor, CblasTrans, depth, columns, 1, right, columns, left, 1, 0, out, 1);
    gemm(CblasRowMajor, turn(turns_left), turn(turns_right), rows, columns, depth, 1, left,
         turns_left ? rows : depth, right, turns_right ? depth : columns, 0, out, columns);
  };
  if constexpr (std::same_as<T, float>) {
    call(cblas_sgemm, cblas_sgemv);
  } else {
    call(cblas_dgemm, cblas_dgemv);
  }
}

template <class T>
void time_product(Table& table, kiln::Accelerator& cpu, const std::string& type,
                  const Shape& shape) {
  time_beside<T>(table, cpu, type, shape, multiply_by_openblas<T>, /*warm_ups=*/2,
                 let_threads_settle);
}

bool run() {
  kiln::Accelerator cpu =
      kiln::Context().create_accelerator(kiln::Backend::cpu, {.checked = false});
  std::printf("%s\nPeer: %s\n", to_string(cpu.device()).c_str(), openblas_get_config());
  const int side = cpu.device().properties().compute_units > 4 ? 4096 : 2048;
  Table table({"Product, as rows x columns x depth", "kiln (ms)", "GFLOP/s", "OpenBLAS (ms)",
               "Ratio", "Results"});
  for (const Shape& shape :
       {Shape{side, side, side}, Shape{side, side, side, 1, true, true}, Shape{1001, 999, 1003},
        Shape{16'384, 1, 4096}, Shape{1, 4096, 16'384}}) {
    time_product<float>(table, cpu, "float", shape);
  }
  time_product<double>(table, cpu, "double", {side, side, side});
  return table.finish();
}

}  // namespace
}  // namespace bench

int main() { return bench::exit_status(bench::run); }
