// Times matrix products on one worker of wasm, beside Eigen's on the page's thread.

#include <Eigen/Core>
#include <cstdio>

#include "../harness/program.hpp"
#include "../harness/table.hpp"
#include "../harness/timing.hpp"
#include "problems.hpp"

namespace bench {
namespace {

template <class T>
void time_product(Table& table, kiln::Accelerator& wasm, const std::string& type,
                  const Shape& shape) {
  using Matrix = Eigen::Map<Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;
  Problem<T, T> problem{wasm, shape};
  std::vector<T> left = problem.left.download();
  std::vector<T> right = problem.right.download();
  std::vector<T> out(problem.out.size());
  const Side ours{
      [&] { problem.with_views([&](auto a, auto b, auto c) { kiln::matmul(wasm, a, b, c); }); },
      [&] { wasm.synchronize(); }};
  const Side theirs{[&] {
    Matrix(out.data(), shape.rows, shape.columns).noalias() =
        Matrix(left.data(), shape.rows, shape.depth) *
        Matrix(right.data(), shape.depth, shape.columns);
  }};
  const std::vector<Time> times = measure({ours, theirs}, {.warm_ups = 5, .samples = 9});
  const bool is_right = problem.is_right(1e-4);
  problem.out.upload(out);
  table.add(type + ", " + shape.title(),
            {times[0].total, shape.operations() / times[0].total / 1e6, times[1].total,
             Ratio{times[0].total / times[1].total}, Verdict{is_right && problem.is_right(1e-4)}});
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
