// Vectors and matrices, with no tiles and no groups.

#include <cmath>
#include <cstddef>

#include "../job.hpp"

namespace bench::one_source {
namespace {

void row_dot(Job& job) {
  const int rows = 16384 / job.shrink(), columns = 4096;
  const auto m = job.input(uniform<float>(std::size_t(rows) * columns, -1, 1));
  const auto v = job.input(uniform<float>(16384, -1, 1));
  const auto o = job.output(zeros<float>(16384), {.relative = 1e-4});
  job.set_kernel(rows, [=] BENCH_ON_DEVICE(int r) {
    float sum = 0;
    for (int c = 0; c < columns; ++c) sum += m[r * columns + c] * v[c];
    o[r] = sum;
  });
}

void column_dot(Job& job) {
  const int rows = 16384 / job.shrink(), columns = 4096;
  const auto m = job.input(uniform<float>(std::size_t(rows) * columns, -1, 1));
  const auto v = job.input(uniform<float>(16384, -1, 1));
  const auto o = job.output(zeros<float>(16384), {.relative = 1e-4});
  job.set_kernel(columns, [=] BENCH_ON_DEVICE(int c) {
    float sum = 0;
    for (int r = 0; r < rows; ++r) sum += m[r * columns + c] * v[r];
    o[c] = sum;
  });
}

void plain_product(Job& job) {
  const int s = 2048, rows = 2048 / job.shrink();
  const auto a = job.input(uniform<float>(s * s, -1, 1));
  const auto b = job.input(uniform<float>(s * s, 0, 1));
  const auto c = job.output(zeros<float>(s * s), {.relative = 1e-4});
  job.set_kernel(rows * s, [=] BENCH_ON_DEVICE(int i) {
    float sum = 0;
    for (int k = 0; k < s; ++k) sum += a[i / s * s + k] * b[k * s + i % s];
    c[i] = sum;
  });
}

/// The sum is exact in a float, so every side rounds it to the same half.
void half_axpy(Job& job) {
  const int n = (1 << 26) / job.shrink();
  const auto floats = uniform<float>(n, 0, 1);
  const auto halves = tabulate<Half>(n, [&](int i) { return Half(floats[i]); });
  const auto x = job.input(halves);
  const auto y = job.output(halves);
  job.set_kernel(n, [=] BENCH_ON_DEVICE(int i) { y[i] = Half(0.5F * float(x[i]) + float(y[i])); });
}

/// The greatest eigenvalue of each symmetric 4 x 4 matrix.
void jacobi_eigen(Job& job) {
  const int n = (1 << 20) / job.shrink();
  const auto m = job.input(uniform<float>(std::size_t(n) * 16, -1, 1));
  const auto o = job.output(zeros<float>(n), {.relative = 1e-4});
  job.set_kernel(n, [=] BENCH_ON_DEVICE(int i) {
    float a[4][4];
    for (int r = 0; r < 4; ++r)
      for (int c = 0; c < 4; ++c) a[r][c] = m[i * 16 + r * 4 + c] + m[i * 16 + c * 4 + r];
    for (int sweep = 0; sweep < 6; ++sweep)
      for (int p = 0; p < 3; ++p)
        for (int q = p + 1; q < 4; ++q) {
          if (std::fabs(a[p][q]) < 1e-7F) continue;
          const float theta = (a[q][q] - a[p][p]) / (2 * a[p][q]);
          const float t = std::copysign(1.F, theta) /
                          (std::fabs(theta) + std::sqrt(theta * theta + 1)),
                      c = 1 / std::sqrt(t * t + 1), s = t * c;
          for (int k = 0; k < 4; ++k) {
            const float u = a[k][p], v = a[k][q];
            a[k][p] = c * u - s * v, a[k][q] = s * u + c * v;
          }
          for (int k = 0; k < 4; ++k) {
            const float u = a[p][k], v = a[q][k];
            a[p][k] = c * u - s * v, a[q][k] = s * u + c * v;
          }
        }
    o[i] = std::fmax(std::fmax(a[0][0], a[1][1]), std::fmax(a[2][2], a[3][3]));
  });
}

const Workloads workloads{
    {"row_dot", "Matrix times vector", row_dot},
    {"column_dot", "Vector times matrix", column_dot},
    {"plain_product", "Plain matrix product", plain_product},
    {"half_axpy", "axpy in halves", half_axpy},
    {"jacobi_eigen", "Jacobi eigenvalues", jacobi_eigen},
};

}  // namespace
}  // namespace bench::one_source
