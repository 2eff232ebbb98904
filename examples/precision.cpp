// Stores halves and computes with doubles, even in shaders that have neither.
#include <cmath>
#include <cstdio>
#include <kiln/kiln.hpp>

void root(kiln::Index1D i, kiln::View<const kiln::Half> in, kiln::View<double> out) {
  out[i] = std::sqrt(static_cast<double>(in[i]));
}

int main() {
  // In shaders, `float_pair` is faster and has fewer digits. Other devices have real doubles.
  kiln::Accelerator gpu = kiln::Context().create_accelerator({.doubles = kiln::DoubleMode::exact});
  const auto in = gpu.upload({kiln::Half(2.0F)});
  auto out = gpu.allocate<double>(1);
  gpu.launch<root>(1, in, out);
  std::printf("%.16f\n", out.download()[0]);  // Prints: 1.4142135623730951
  return 0;
}
