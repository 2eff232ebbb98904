// Takes the one kernel of this program through the stage that its argument names. The pipelines
// need no device.
#include <cstdio>
#include <kiln/kiln.hpp>
#include <string>

#include "ir/binary.hpp"
#include "runtime/kernel_registry.hpp"
#include "runtime/kernels/launch_arguments.hpp"
#include "targets/cpu/pipeline.hpp"
#include "targets/cuda/pipeline.hpp"
#include "targets/opencl/pipeline.hpp"
#include "targets/wasm/pipeline.hpp"
#include "targets/webgl/pipeline.hpp"
#include "targets/webgpu/pipeline.hpp"

void launch(kiln::Accelerator& gpu);

namespace {

using namespace kiln;
using runtime::KernelCode;

/// As for a large launch with a buffer for each view.
KernelCode specialized(const KernelImage& image, std::uint32_t warp_size) {
  KernelCode code{.name = image.name,
                  .group = {64, 1, 1},
                  .module = ir::decode(image.ir),
                  .header_offset = header_offset(image.layout.size),
                  .warp_size = static_cast<int>(warp_size)};
  passes::Specialization facts = runtime::general_specialization(image.layout);
  std::uint32_t buffers = 0;
  for (passes::ViewFacts& view : facts.views) view = {view.offset, buffers++, 16};
  code.over_groups = !code.module.functions[code.module.entry].contains(ir::Op::launch_index);
  if (code.over_groups) facts.group = {code.group, warp_size, 0};
  if (!code.over_groups) code.coarsening = runtime::Coarsening::where_it_pays;
  passes::specialize(code.module, facts);
  return code;
}

std::string generate(const std::string& backend) {
  const cpu::Target host = cpu::host_target();
  const std::uint32_t warp_size = backend == "cpu"    ? host.vectors.lanes
                                  : backend == "wasm" ? wasm::lanes
                                                      : 32;
  KernelCode code =
      specialized(runtime::decoded_table(kiln_embedded_kernels).kernels.at(0), warp_size);
  if (backend == "cuda") return cuda::generate(code, {90});
  if (backend == "opencl") return opencl::generate(code, {});
  if (backend == "webgpu") return webgpu::generate(code, {});
  if (backend == "webgl") return webgl::generate(code, {});
  if (backend == "wasm") return wasm::generate(code, {});
  return cpu::generate(code, host);
}

}  // namespace

int main(int count, char** arguments) {
  const std::string stage = count > 1 ? arguments[1] : "cuda";
  if (stage == "cpu-with-llvm") {
    Accelerator gpu = Context().create_accelerator(Backend::cpu);
    launch(gpu);
  } else {
    std::fputs(generate(stage).c_str(), stdout);
  }
}
