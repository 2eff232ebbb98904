// The package's test.
#include <kiln/kiln.hpp>

int main() {
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  auto squares = gpu.allocate<int>(4);
  gpu.launch(4, [out = squares.view()](kiln::Index1D i) { out[i] = i * i; });
  return squares.download().back() == 9 ? 0 : 1;
}
