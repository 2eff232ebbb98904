// A formula for each element, where the maths functions or the divisions take the time.

#include <cmath>
#include <cstdint>

#include "../job.hpp"

namespace bench::one_source {
namespace {

void gelu(Job& job) {
  const int n = (1 << 25) / job.shrink();
  const auto x = job.input(uniform<float>(n, 0.01, 2));
  const auto o = job.output(zeros<float>(n), {.relative = 1e-5});
  job.set_kernel(n, [=] BENCH_ON_DEVICE(int i) {
    o[i] = 0.5F * x[i] * (1 + std::tanh(0.79788456F * (x[i] + 0.044715F * x[i] * x[i] * x[i])));
  });
}

void gamma_pow(Job& job) {
  const int n = (1 << 25) / job.shrink();
  const auto values = uniform<float>(n, 0.01, 2);
  const auto x = job.input(values);
  const auto y = job.input(values);
  const auto z = job.input(uniform<float>(n, 0.01, 1));
  const auto o = job.output(zeros<float>(n), {.relative = 1e-5});
  job.set_kernel(
      n, [=] BENCH_ON_DEVICE(int i) { o[i] = std::pow(x[i], y[i]) + std::pow(z[i], 2.2F); });
}

void polar(Job& job) {
  const int n = (1 << 25) / job.shrink();
  const auto values = uniform<float>(n, 0.01, 2);
  const auto x = job.input(values);
  const auto y = job.input(values);
  const auto z = job.input(uniform<float>(n, 0.01, 1));
  const auto o = job.output(zeros<float>(n), {.relative = 1e-5});
  job.set_kernel(n, [=] BENCH_ON_DEVICE(int i) {
    o[i] = std::atan2(x[i], y[i]) * std::sin(9 * z[i]) +
           std::hypot(x[i], y[i]) * std::cos(9 * z[i]) + std::erf(x[i]);
  });
}

void haversine_doubles(Job& job) {
  const int n = (1 << 25) / job.shrink();
  const auto values = uniform<float>(n, 0.01, 2);
  const auto x = job.input(values);
  const auto y = job.input(values);
  const auto z = job.input(uniform<float>(n, 0.01, 1));
  const auto o = job.output(zeros<float>(n), {.relative = 1e-6});
  job.set_kernel(n / 4, [=] BENCH_ON_DEVICE(int i) {
    const double p = std::sin((x[i] - z[i]) / 2.0), q = std::sin(y[i] / 2.0);
    o[i] = float(12742 *
                 std::asin(std::sqrt(
                     std::fabs(p * p + std::cos(0.5 * x[i]) * std::cos(1.0 * z[i]) * q * q) / 2)));
  });
}

/// `x` is the gradient, `y` and `z` are its moments, and `o` is the weights.
void adam(Job& job) {
  const int n = (1 << 25) / job.shrink();
  const int step = 7 + job.shrink() / 1000;
  const auto values = uniform<float>(n, 0.01, 2);
  const auto x = job.input(values);
  const auto y = job.output(values, {.relative = 1e-6});
  const auto z = job.output(uniform<float>(n, 0.01, 1), {.relative = 1e-6});
  const auto o = job.output(zeros<float>(n), {.relative = 1e-5});
  job.set_kernel(n, [=] BENCH_ON_DEVICE(int i) {
    const float m = y[i] = 0.9F * y[i] + 0.1F * x[i], v = z[i] = 0.99F * z[i] + 0.01F * x[i] * x[i];
    o[i] -= 1e-3F * (m / (1 - std::pow(0.9F, float(step)))) /
            (std::sqrt(v / (1 - std::pow(0.99F, float(step)))) + 1e-8F);
  });
}

void modular_power(Job& job) {
  const int n = (1 << 22) / job.shrink();
  const std::uint64_t modulus = 4294967291U - job.shrink() / 1000;
  const auto o = job.output(zeros<unsigned>(n));
  job.set_kernel(n, [=] BENCH_ON_DEVICE(int i) {
    std::uint64_t base = i + 2, result = 1;
    for (unsigned e = 0x9e3779b9U ^ i; e != 0; e >>= 1, base = base * base % modulus)
      if (e & 1) result = result * base % modulus;
    o[i] = unsigned(result);
  });
}

const Workloads workloads{
    {"gelu", "GELU", gelu},
    {"gamma_pow", "Powers", gamma_pow},
    {"polar", "Polar coordinates", polar},
    {"haversine_doubles", "Haversine in doubles", haversine_doubles},
    {"adam", "Adam optimiser", adam},
    {"modular_power", "Modular power", modular_power},
};

}  // namespace
}  // namespace bench::one_source
