// Ten small kernels, for timing kilnc's part in a link.
#include <algorithm>
#include <cmath>
#include <kiln/kiln.hpp>

int main() {
  constexpr int n = 1000;
  kiln::Context context;
  kiln::Accelerator gpu = context.create_accelerator();
  auto first = gpu.allocate<float>(n);
  auto second = gpu.allocate<float>(n);
  const kiln::View<float> x = first;
  const kiln::View<float> y = second;

  gpu.launch(n, [=](int i) { x[i] = static_cast<float>(i); });
  gpu.launch(n, [=](int i) { y[i] = 2 * x[i] + y[i]; });
  gpu.launch(n, [=](int i) { y[i] = std::clamp(x[i], 1.F, 9.F); });
  gpu.launch(n, [=](int i) { y[i] = std::sqrt(x[i]) + std::exp(-y[i]); });
  gpu.launch(n, [=](int i) { y[n - 1 - i] = x[i]; });
  gpu.launch(n - 2, [=](int i) { y[i + 1] = (x[i] + x[i + 1] + x[i + 2]) / 3; });
  gpu.launch(n, [=](int i) { y[i] = x[i] > 5 ? std::sin(x[i]) : 0; });
  gpu.launch(n, [=](int i) { std::swap(x[i], y[i]); });
  gpu.launch(n, [=](int i) { y[i] = *std::max_element(x.begin(), x.begin() + i + 1); });
  gpu.launch(n, [=](int i) {
    for (int k = 0; k < i % 8; ++k) y[i] += x[k] * x[i];
  });
  gpu.synchronize();
}
