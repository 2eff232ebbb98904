// The page that `scripts/bench download` weighs.
#include <cmath>
#include <cstdio>
#include <kiln/kiln.hpp>
#include <vector>

#if defined(WITH_STREAMS)
#include <iostream>
#endif

#if defined(WITH_DOUBLES)
using Real = double;
#else
using Real = float;
#endif

namespace {

void kernel(kiln::Index1D i, Real a, kiln::View<const Real> x, kiln::View<Real> y) {
#if defined(WITH_MATHS)
  y[i] = std::pow(a, std::sin(x[i])) + y[i];
#else
  y[i] = a * x[i] + y[i];
#endif
}

}  // namespace

int main() {
  kiln::Context context;
  kiln::Accelerator gpu = context.create_accelerator();
  auto x = gpu.upload(std::vector<Real>{1, 2, 3});
  auto y = gpu.allocate<Real>(3);
  gpu.launch<kernel>(3, Real{10}, x, y);
  for (const Real value : y.download()) {
#if defined(WITH_STREAMS)
    std::cout << value << '\n';
#else
    std::printf("%g\n", value);
#endif
  }
}
