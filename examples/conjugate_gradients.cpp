// Solves Poisson's equation on a square by conjugate gradients. One iteration is recorded, and its
// numbers stay on the device, so the host waits only to see whether it is done.
#include <cmath>
#include <cstdio>
#include <functional>
#include <kiln/algorithms.hpp>
#include <kiln/kiln.hpp>
#include <kiln/recording.hpp>
#include <vector>

constexpr int side = 32;
constexpr int n = side * side;

/// Each cell has four times its own value, less those of its neighbours.
kiln::CsrMatrix<float> laplacian(kiln::Accelerator& gpu) {
  std::vector<int> rows, columns;
  std::vector<float> values;
  const auto add = [&](int row, int column, float value) {
    rows.push_back(row), columns.push_back(column), values.push_back(value);
  };
  for (int cell = 0; cell < n; ++cell) {
    add(cell, cell, 4);
    if (cell % side > 0) add(cell, cell - 1, -1), add(cell - 1, cell, -1);
    if (cell >= side) add(cell, cell - side, -1), add(cell - side, cell, -1);
  }
  return kiln::csr_from_triplets(gpu, {n, n}, gpu.upload(rows), gpu.upload(columns),
                                 gpu.upload(values));
}

/// An iteration that comes after the exact answer must not spoil it.
float ratio(float over, float under) { return under == 0 ? 0 : over / under; }

int main() {
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  const kiln::CsrMatrix<float> matrix = laplacian(gpu);
  auto answer = gpu.allocate<float>(n);
  gpu.launch(n, [answer = answer.view()](int i) { answer[i] = static_cast<float>(i % 7); });

  auto solution = gpu.allocate<float>(n);
  auto residual = gpu.allocate<float>(n);
  auto direction = gpu.allocate<float>(n);
  auto product = gpu.allocate<float>(n);
  auto numbers = gpu.allocate<float>(3);
  const kiln::View<float> x = solution, r = residual, p = direction, q = product;
  const kiln::View<float> rr = numbers.view().subview(0, 1);
  const kiln::View<float> pq = numbers.view().subview(1, 1);
  const kiln::View<float> next_rr = numbers.view().subview(2, 1);

  kiln::sparse_multiply(gpu, matrix, answer, r);
  gpu.copy(r, p);
  kiln::transform_reduce_into(gpu, r, r, rr, 0, std::plus{}, std::multiplies{});

  kiln::Recording<> iteration = kiln::record(gpu, [&] {
    kiln::sparse_multiply(gpu, matrix, p, q);
    kiln::transform_reduce_into(gpu, p, q, pq, 0, std::plus{}, std::multiplies{});
    // Two updates and a sum, in one pass over memory.
    kiln::reduce_over_into(gpu, n, next_rr, 0, std::plus{}, [=](int i) {
      const float step = ratio(rr[0], pq[0]);
      x[i] += step * p[i];
      r[i] -= step * q[i];
      return r[i] * r[i];
    });
    gpu.launch(n, [=](int i) { p[i] = r[i] + ratio(next_rr[0], rr[0]) * p[i]; });
    gpu.copy(next_rr, rr);
  });

  for (int round = 0; round < 50 && gpu.download(rr)[0] > 1e-10F; ++round) {
    for (int repeat = 0; repeat < 10; ++repeat) iteration.replay();
  }

  const auto distance = [](float a, float b) { return std::isnan(a) ? INFINITY : std::abs(a - b); };
  const float error = kiln::transform_reduce(gpu, x, answer, 0.0F, std::ranges::max, distance);
  const bool is_right = error < 1e-3F;
  std::puts(is_right ? "solved" : "wrong");  // Prints: solved
  return is_right ? 0 : 1;
}
