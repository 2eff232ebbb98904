// Times matrix products on one worker of wasm, beside Eigen's on the page's thread.

#include <Eigen/Core>
#include <cstdio>

#include "../harness/program.hpp"
#include "on_host.hpp"

namespace bench {
namespace {

template <class T>
void time_product(Table& table, kiln::Accelerator& wasm, const std::string& type,
                  const Shape& shape) {
  using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const auto by_eigen = [](const Shape& sizes, const T* left, const T* right, T* out) {
    Matrix::Map(out, sizes.rows, sizes.columns).noalias() =
        Matrix::Map(left, sizes.rows, sizes.depth) * Matrix::Map(right, sizes.depth, sizes.columns);
  };
  time_beside<T>(table, wasm, type, shape, by_eigen, /*warm_ups=*/5);
}

bool run() {
  kiln::Accelerator wasm = kiln::Context({.wasm_workers = 1})
                               .create_accelerator(kiln::Backend::wasm, {.checked = false});
  std::printf("%s\n", to_string(wasm.device()).c_str());
  Table table({"Product, as rows x columns x depth", "kiln (ms)", "GFLOP/s", "Eigen (ms)", "Ratio",
               "Results"});
  time_product<float>(table, wasm, "float", {768, 768, 768});
  time_product<float>(table, wasm, "float", {4096, 1, 4096});
  time_product<double>(table, wasm, "double", {768, 768, 768});
  return table.finish();
}

}  // namespace
}  // namespace bench

int main() { return bench::exit_status(bench::run); }
