// Outside a kernel, abort ends the process, although kilnc has wrapped it.
#include <cstdio>
#include <cstdlib>
#include <kiln/kiln.hpp>

int main() {
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  auto value = gpu.upload({20});
  gpu.launch(1, [value = value.view()](int i) { value[i] += 1; });
  std::printf("%d\n", value.download().front());
  std::fflush(stdout);
  std::abort();
}
