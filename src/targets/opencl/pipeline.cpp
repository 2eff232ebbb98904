#include "targets/opencl/pipeline.hpp"

#include "image/warp.hpp"
#include "passes/analysis/features.hpp"
#include "passes/analysis/thread_memory.hpp"
#include "passes/lower/cooperation/exchanges.hpp"
#include "passes/lower/cooperation/uniform_barriers.hpp"
#include "passes/lower/memory/atomics.hpp"
#include "passes/lower/memory/mixed_locals.hpp"
#include "passes/lower/memory/split_accesses.hpp"
#include "passes/lower/memory/tagged_pointers.hpp"
#include "passes/lower/memory/wide_atomics.hpp"
#include "passes/lower/numbers/divisions.hpp"
#include "passes/lower/numbers/helper_calls.hpp"
#include "passes/lower/numbers/sign_operations.hpp"
#include "passes/lower/reports/prints.hpp"
#include "passes/lower/reports/traps.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/workarounds/shifted_negations.hpp"
#include "targets/common/inlined_size.hpp"
#include "targets/common/linking.hpp"
#include "targets/common/mesa_limits.hpp"
#include "targets/common/steady_integers.hpp"
#include "targets/common/threads.hpp"
#include "targets/common/tiles.hpp"
#include "targets/opencl/limits.hpp"
#include "targets/opencl/printer.hpp"
#include "targets/opencl/sub_groups.hpp"

namespace kiln::opencl {

using namespace passes;
using targets::Kernel;

namespace {

void lower_cooperation(Runner& runner, const Target& target) {
  ExchangeOptions options;
  if (suits_sub_groups(runner.module, target)) {
    options.native_lanes = target.has_ptx_warps ? threads_in_warp : target.sub_group_size;
  }
  runner.run<lower_exchanges>(options);
  if (options.native_lanes >= threads_in_warp) return;  // A sub-group's barrier serves its warps.
  target.is_cpu ? make_barriers_uniform_and_plain(runner) : make_barriers_uniform(runner);
}

/// Fills in all of `code` that does not come from printing.
void lower_for_opencl(Runner& runner, Kernel& kernel, const Target& target, Code& code) {
  const targets::Wishlist wishes(kernel.steady, code.wishes);
  targets::Gpu gpu = target.gpu;
  const ir::Module& module = runner.module;
  const bool cuts_loops = target.quirks.cuts_loops;
  targets::settle_tiles(runner, targets::MatrixUnit::registers);
  targets::honour_reproducible_math(runner, kernel);
  if (!kernel.fast_math && !target.rounds_quotients) {
    runner.run<call_helpers>(builtins::exact_quotient_helpers());
  }
  targets::link(runner, {.gpu_approximations = target.is_nvidia,
                         .fast_math = kernel.fast_math,
                         .half_conversions = target.is_nvidia});
  optimize(runner);
  if (!kernel.fast_math || target.rounds_quotients) {
    targets::fold_steady_integers(runner, kernel, wishes, target.has_fma);
  }
  targets::check_inlined_size(module, kernel);
  // After optimize, which removes most locals.
  const auto check_locals = [&] {
    target.is_cpu ? fit_group_to_stack(module, kernel)
                  : check_locals_on_gpu(module, kernel, target);
  };
  if (!kernel.scratch) check_locals();
  if (!target.has_wide_atomics) runner.run<split_wide_atomics>();
  runner.run<lower_prints>(kernel.header_offset);
  runner.run<lower_traps>(kernel.header_offset);
  if (cuts_loops && !kernel.over_groups) targets::watch_for_cut_loops(runner, kernel, gpu);
  targets::lower_to_threads(runner, kernel, gpu, code);
  if (kernel.scratch) check_locals();  // Now that the stack and heap are none.
  if (target.is_nvidia) {
    code.plan.registers = targets::overlap_loads(runner, code.tiling, target.gpu, wishes);
  }
  if (kernel.over_groups) {
    lower_cooperation(runner, target);
    // After cooperation, which may add a loop.
    if (cuts_loops) targets::watch_for_cut_loops(runner, kernel, gpu);
  }
  if (kernel.scratch || has_thread_memory(runner.module)) runner.run<join_mixed_locals>(UINT64_MAX);
  runner.run<lower_to_tagged_pointers>();  // After the last pass that adds a pointer.
  // The spaces show what is local.
  runner.run<expand_atomics>(NativeAtomics{.float_add = target.has_float_atomics});
  if (target.has_float_atomics) runner.run<guard_flushing_adds>();
  runner.run<split_accesses>(target.gpu.widest_access);
  runner.run<lower_sign_operations>();
  clean_up(runner);
  // Compilers take a division that would stop a CPU as undefined, whatever OpenCL says of it.
  runner.run<guard_divisions>(/*freezes=*/false);
  if (target.is_nvidia) runner.run<respell_shifted_negations>();
  if (cuts_loops) targets::keep_shallow(runner, kernel, target.quirks, {.has_words = false});
}

void complete(Plan& plan, const ir::Module& module, const KernelLayout& layout,
              const Target& target) {
  plan.argument_bytes = layout.argument_bytes;
  plan.passes_arguments_by_value = layout.passes_arguments_by_value;
  for (const auto& buffer : layout.buffers) plan.buffer_positions.push_back(buffer.position);
  plan.constants = layout.constants;
  plan.needs_newer_language =
      uses_sub_groups(module, target) || (!target.is_nvidia && orders_between_groups(module));
}

}  // namespace

Code compile(Runner& runner, Kernel kernel, const Target& target) {
  Code code{{kernel.name}, {}};
  lower_for_opencl(runner, kernel, target, code);
  runner.require("print_opencl_c", {linked, no_traps, no_prints, no_launch_index, simple_exchanges,
                                    resolved_pointers, safe_divisions});
  const ir::Module& module = runner.module;
  const KernelLayout layout(module, target);
  check_limits(module, kernel, layout, target);
  // Told the group's size, NVIDIA's compiler saves registers whatever it is allowed.
  const auto group = code.plan.registers == 0 ? std::optional(code.tiling.group) : std::nullopt;
  code.source = print_opencl_c(module, kernel.name, group, layout, target);
  code.sites = targets::sites_of(module);
  complete(code.plan, module, layout, target);
  return code;
}

}  // namespace kiln::opencl
