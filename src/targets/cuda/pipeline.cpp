#include "targets/cuda/pipeline.hpp"

#include "kiln/error.hpp"
#include "passes/analysis/sizes.hpp"
#include "passes/lower/control/switch_searches.hpp"
#include "passes/lower/memory/address_spaces.hpp"
#include "passes/lower/memory/atomics.hpp"
#include "passes/lower/memory/indirect_arguments.hpp"
#include "passes/lower/memory/split_accesses.hpp"
#include "passes/lower/numbers/half_arithmetic.hpp"
#include "passes/lower/numbers/short_divisions.hpp"
#include "passes/lower/numbers/sign_operations.hpp"
#include "passes/lower/numbers/wide_multiplies.hpp"
#include "passes/lower/reports/prints.hpp"
#include "passes/lower/reports/traps.hpp"
#include "passes/lower/tiles/assembly.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/sink_addresses.hpp"
#include "passes/workarounds/shifted_negations.hpp"
#include "support/format.hpp"
#include "targets/common/linking.hpp"
#include "targets/common/steady_integers.hpp"
#include "targets/common/threads.hpp"
#include "targets/common/tiles.hpp"
#include "targets/cuda/printer.hpp"
#include "targets/cuda/shared_memory.hpp"

namespace kiln::cuda {

using namespace passes;
using targets::Kernel;

namespace {

targets::MatrixUnit matrix_unit(const Target& target) {
  if (target.compute_capability == 90 && target.allows_wgmma)
    return targets::MatrixUnit::warpgroups;
  return target.compute_capability >= 80 ? targets::MatrixUnit::warps
                                         : targets::MatrixUnit::registers;
}

/// Fills in all of `code` that does not come from printing.
ThreadLimits lower_for_ptx(Runner& runner, const Kernel& kernel, const Target& target, Code& code) {
  const targets::Wishlist wishes(kernel.steady, code.wishes);
  targets::settle_tiles(runner, matrix_unit(target));
  runner.run<lower_assembly>();
  targets::honour_reproducible_math(runner, kernel);
  targets::link(runner, {.gpu_approximations = true,
                         .fast_math = kernel.fast_math,
                         .half_conversions = true,
                         .bfloat16_conversions = target.compute_capability >= 80});
  runner.run<align_shared_variables>(target.gpu.widest_access);
  optimize(runner);
  targets::fold_steady_integers(runner, kernel, wishes, /*fuses=*/true);
  runner.run<lower_prints>(kernel.header_offset);
  runner.run<lower_traps>(kernel.header_offset);  // After optimize, which removes most of them.
  targets::lower_to_threads(runner, kernel, target.gpu, code);
  const std::uint32_t registers = targets::overlap_loads(runner, code.tiling, target.gpu, wishes);
  runner.run<assign_address_spaces>();          // After the last pass that adds a pointer.
  runner.run<expand_atomics>(NativeAtomics{});  // After the spaces, which show what is local.
  runner.run<split_accesses>(target.gpu.widest_access);
  if (passes_arguments_in_memory(kernel.header_offset)) runner.run<pass_arguments_in_buffer>();
  runner.run<guard_flushing_adds>();
  runner.run<guard_local_atomics>();  // After the last pass that adds an atomic.
  runner.run<pool_shared_variables>();
  runner.run<form_half_arithmetic>();  // After merging, which packs the results.
  runner.run<lower_sign_operations>();
  runner.run<try_short_divisions>();
  runner.run<form_wide_multiplies>();
  clean_up(runner);  // Several of these leave the old form behind as dead code.
  runner.run<sink_addresses>();
  lower_switches(runner);  // Late, since simplifying would reshape the search.
  runner.run<respell_shifted_negations>();
  return {code.tiling.group, registers};
}

void check_locals(const ir::Module& module, const Kernel& kernel, const Target& target) {
  const std::uint64_t bytes = local_bytes(module);
  if (bytes <= target.local_bytes) return;
  throw UnsupportedFeature(
      format("kernel '{}' has {} bytes of local variables, and CUDA gives a thread at most {}. "
             "Keep its large arrays in a buffer instead.",
             kernel.name, bytes, target.local_bytes));
}

/// A launch's own check cannot count what tiles take, which depends on the device.
void check_shared(const Code& code, const Target& target) {
  if (code.plan.shared_bytes <= target.shared_bytes) return;
  throw UnsupportedFeature(
      format("kernel '{}' needs {} bytes of shared memory, and a group of this device has {}. "
             "Make its tiles or panels smaller.",
             code.name, code.plan.shared_bytes, target.shared_bytes));
}

}  // namespace

Code compile(Runner& runner, const Kernel& kernel, const Target& target) {
  Code code{{kernel.name}, {}};
  const ThreadLimits limits = lower_for_ptx(runner, kernel, target, code);
  const ir::Module& module = runner.module;
  check_locals(module, kernel, target);
  runner.require("print_ptx", {linked, no_traps, no_prints, no_launch_index, no_switches});
  code.source = print_ptx(module, entry_symbol(kernel.name), limits, target);
  code.sites = targets::sites_of(module);
  code.plan = {launch_shared_bytes(module)};
  check_shared(code, target);
  return code;
}

}  // namespace kiln::cuda
