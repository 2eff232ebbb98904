// The workloads' functions in OpenMP loops. Both g++ and Clang compile this file.

#include "../workloads/black_scholes.hpp"
#include "../workloads/mandelbrot.hpp"

namespace bench::peer {

#if defined(__clang__)
std::string name() { return "Clang"; }
#else
std::string name() { return "g++"; }
#endif

std::string compiler() { return "OpenMP loops, " + name() + " (" __VERSION__ ")"; }

void saxpy(int n, float a, const float* x, float* y) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) y[i] = a * x[i] + y[i];
}

void stencil(int n, const float* in, float* out) {
#pragma omp parallel for
  for (int y = 0; y < n; ++y) {
    for (int x = 0; x < n; ++x) {
      const int i = y * n + x;
      const bool is_inside = x > 0 && y > 0 && x < n - 1 && y < n - 1;
      out[i] = is_inside ? 0.2F * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]) : in[i];
    }
  }
}

void mandelbrot(int n, int limit, int* counts) {
#pragma omp parallel for schedule(dynamic, 256)
  for (int i = 0; i < n * n; ++i) counts[i] = escape_count<float>(i, n, limit);
}

void black_scholes(int n, Market market, const float* spot, const float* strike, const float* years,
                   float* call, float* put) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    const Prices prices = price(market, spot[i], strike[i], years[i]);
    call[i] = prices.call;
    put[i] = prices.put;
  }
}

}  // namespace bench::peer
