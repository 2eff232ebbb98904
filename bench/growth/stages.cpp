// Takes the one kernel of this program through the stage that its argument names. The pipelines
// need no device.
#include <cstdio>
#include <kiln/kiln.hpp>
#include <string>

#include "runtime/kernel_registry.hpp"
#include "support/names.hpp"
#include "targets/offline.hpp"

void launch(kiln::Accelerator& gpu);

int main(int count, char** arguments) {
  using namespace kiln;
  const std::string stage = count > 1 ? arguments[1] : "cuda";
  if (const auto backend = find_named<Backend>(backend_names, stage)) {
    const KernelImage& kernel = runtime::decoded_table(kiln_embedded_kernels).kernels.at(0);
    const targets::OfflineOptions options{.backend = *backend, .group = {{64, 1, 1}}};
    std::fputs(targets::compile_offline(kernel, options).source.c_str(), stdout);
  } else {  // cpu-with-llvm
    Accelerator gpu = Context().create_accelerator(Backend::cpu);
    launch(gpu);
  }
}
