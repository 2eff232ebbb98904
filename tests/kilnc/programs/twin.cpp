#include <kiln/kiln.hpp>

static int compute(kiln::Accelerator& gpu) {
  auto result = gpu.allocate<int>(4);
  gpu.launch(4, [out = result.view()](int i) { out[i] = -i; });
  return result.download()[3];
}

int from_twin(kiln::Accelerator& gpu) { return compute(gpu); }
