// ISPC's Mandelbrot, with OpenMP to share the rows among the cores.

#include "../workloads/mandelbrot.hpp"

extern "C" void mandelbrot_row(int row, int n, int limit, int* counts);

namespace bench::peer {

std::string name() { return "ISPC"; }
std::string compiler() { return ISPC_VERSION; }

void mandelbrot(int n, int limit, int* counts) {
#pragma omp parallel for schedule(dynamic)
  for (int row = 0; row < n; ++row) mandelbrot_row(row, n, limit, counts);
}

}  // namespace bench::peer
