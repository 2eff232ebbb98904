// Shows where the time went. KILN_PROFILE=1 does the same for any program, as it ends.
#include <cmath>
#include <cstdio>
#include <kiln/kiln.hpp>
#include <vector>

void damp(kiln::Index1D i, kiln::View<float> values) { values[i] = std::tanh(values[i]); }

int main() {
  kiln::Accelerator gpu = kiln::Context().create_accelerator({.profile = true});
  auto values = gpu.upload(std::vector<float>(1 << 16, 1.0F));
  for (int step = 0; step < 10; ++step) gpu.launch<damp>(values.size(), values);
  std::puts(gpu.take_profile().table.c_str());  // Prints: damp
  return 0;
}
