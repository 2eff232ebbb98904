#include "targets/offline.hpp"

#include <algorithm>

#include "image/launch_abi.hpp"
#include "image/warp.hpp"
#include "ir/binary.hpp"
#include "kiln/error.hpp"
#include "os/standard_floats.hpp"
#include "passes/analysis/features.hpp"
#include "support/format.hpp"
#include "targets/common/scratch.hpp"
#include "targets/common/specialization.hpp"
#include "targets/common/threads.hpp"
#include "targets/cpu/pipeline.hpp"
#include "targets/cuda/pipeline.hpp"
#include "targets/opencl/pipeline.hpp"
#include "targets/wasm/pipeline.hpp"
#include "targets/webgl/pipeline.hpp"
#include "targets/webgpu/pipeline.hpp"

namespace kiln::targets {

namespace {

constexpr opencl::Target typical_opencl_gpu{.parameter_bytes = 4096,
                                            .has_doubles = true,
                                            .has_wide_atomics = true,
                                            .has_fma = true,
                                            .rounds_quotients = true,
                                            .has_device_fences = true};

/// A GPU, behind wgpu-native or a browser.
webgpu::Target typical_webgpu(const ir::Module& module) {
  const bool is_wgpu = module.pointer_bytes == 8;
  return {.has_f16 = true, .has_i64 = is_wgpu, .has_f64 = is_wgpu, .counts_every_loop = is_wgpu};
}

/// As many axes as the kernel asks about.
int rank_of(const ir::Function& entry) {
  unsigned last = 0;
  entry.walk([&](const ir::Instruction& instruction) {
    if (info(instruction.op).immediate == ir::Immediate::axis)
      last = std::max(last, instruction.axis());
  });
  return static_cast<int>(last) + 1;
}

Kernel kernel_for(const KernelImage& image, const ir::Function& entry,
                  const OfflineOptions& options) {
  const bool over_groups = !entry.contains(ir::Op::launch_index);
  const int rank = rank_of(entry);
  Extent extent{1, 1, 1};
  std::fill_n(extent.begin(), over_groups ? 1 : rank, 1 << 20);
  const GroupShape group = options.group.value_or(group_for(extent, {}));
  return {.name = image.name,
          .header_offset = image.layout.header_offset(),
          .rank = std::max(rank, group[2] > 1   ? 3
                                 : group[1] > 1 ? 2
                                                : 1),
          .group = group,
          .over_groups = over_groups,
          .coarsening = over_groups ? Coarsening::never : Coarsening::where_it_pays,
          .fast_math = options.fast_math,
          .reproducible_math = options.reproducible_math,
          .doubles = options.doubles,
          .divisor_room = image.layout.divisor_room(),
          .steady = options.steady,
          .scratch = options.backend == Backend::cuda || options.backend == Backend::opencl
                         ? scratch_for(image, {}, /*memory_bytes=*/std::int64_t{8} << 30,
                                       /*compute_units=*/64, /*is_gpu=*/true)
                         : std::nullopt,
          .has_host_addresses = image.layout.has_host_addresses()};
}

passes::Specialization facts_for(const KernelImage& image, const Kernel& kernel,
                                 const OfflineOptions& options) {
  passes::Specialization facts = general_specialization(image.layout);
  if (options.backend == Backend::webgl) facts.thread_memory = thread_memory::usual_on_webgl;
  std::uint32_t buffers = 0;
  for (passes::ViewFacts& view : facts.views) view = {view.offset, buffers++, Gpu{}.widest_access};
  for (const std::uint32_t mirror : image.layout.mirrors) {
    const ByteRange size = size_of_constants(mirror);
    facts.known.push_back({size.offset, std::string(size.size, '\0')});
  }
  if (kernel.over_groups) {
    const std::uint32_t warp_size = options.backend == Backend::webgl ? 1 : threads_in_warp;
    facts.group = {kernel.group, warp_size, options.dynamic_shared_bytes};
  }
  return facts;
}

/// What a device would refuse before it compiled anything.
void check_features(const ir::Module& module, const std::string& name, Backend backend) {
  const auto refuse_if = [&](bool holds, const char* reason) {
    if (holds) throw UnsupportedFeature(format("kernel '{}' {}", name, reason));
  };
  const passes::FeatureUse use = passes::find_features(module);
  const bool is_shader = backend == Backend::webgpu || backend == Backend::webgl;
  refuse_if(module.pointer_bytes == 4 && !is_shader && backend != Backend::wasm,
            "was built for a page, which has only webgpu, webgl and wasm");
  refuse_if(is_shader && use.atomics_64, "has atomics of 64 bits, which shaders lack");
  refuse_if(
      backend == Backend::webgl && (use.shared_memory || use.barriers || use.warps || use.atomics),
      "has shared memory, barriers, warp operations or general atomics, which webgl lacks");
}

}  // namespace

Code compile_offline(const KernelImage& image, const OfflineOptions& options,
                     const passes::Observer& observer) {
  const os::StandardFloats floats;
  ir::Module module = ir::decode(options.checked ? image.checked_ir : image.ir);
  check_features(module, image.name, options.backend);
  const Kernel kernel = kernel_for(image, module.functions[module.entry], options);
  passes::Runner runner(module, observer);
  passes::specialize(runner, facts_for(image, kernel, options));
  switch (options.backend) {
    case Backend::cuda: return cuda::compile(runner, kernel, {options.compute_capability});
    case Backend::opencl: return opencl::compile(runner, kernel, typical_opencl_gpu);
    case Backend::webgpu: return webgpu::compile(runner, kernel, typical_webgpu(module));
    case Backend::webgl: return webgl::compile(runner, kernel, {});
    case Backend::cpu: return cpu::compile(runner, kernel, cpu::host_target());
    case Backend::wasm: return wasm::compile(runner, kernel, {});
    case Backend::debug: break;
  }
  throw UnsupportedFeature("debug generates no code: it runs what the host compiler built");
}

}  // namespace kiln::targets
