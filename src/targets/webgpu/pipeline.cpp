#include "targets/webgpu/pipeline.hpp"

#include <algorithm>
#include <cstddef>

#include "kiln/error.hpp"
#include "passes/analysis/features.hpp"
#include "passes/analysis/uniformity.hpp"
#include "passes/lower/control/far_jumps.hpp"
#include "passes/lower/cooperation/exchanges.hpp"
#include "passes/lower/cooperation/uniform_barriers.hpp"
#include "passes/lower/grid/folded_grid.hpp"
#include "passes/lower/memory/atomics.hpp"
#include "passes/lower/memory/barrier_spaces.hpp"
#include "passes/lower/memory/fences.hpp"
#include "passes/lower/memory/flat_addresses.hpp"
#include "passes/lower/memory/wide_atomics.hpp"
#include "passes/lower/memory/words.hpp"
#include "passes/lower/reports/prints.hpp"
#include "passes/lower/reports/traps.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/unroll_loops.hpp"
#include "passes/optimize/unroll_partially.hpp"
#include "passes/workarounds/opaque_constants.hpp"
#include "passes/workarounds/pinned_floats.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"
#include "targets/common/mesa_limits.hpp"
#include "targets/common/steady_integers.hpp"
#include "targets/common/threads.hpp"
#include "targets/shader/memory_layout.hpp"
#include "targets/shader/pipeline.hpp"
#include "targets/webgpu/printer.hpp"

namespace kiln::webgpu {

using namespace passes;
using targets::Kernel;

namespace {

/// Chromium takes no longer array.
constexpr std::uint32_t longest_array = 0xFFFF;

/// The most threads that lavapipe runs side by side.
constexpr std::uint32_t widest_software_vector = 16;

void lower_cooperation(Runner& runner, const Kernel& kernel, const Target& target) {
  const ir::Module& module = runner.module;
  if (target.has_subgroups && !target.quirks.scatters_lanes && find_features(module).warps &&
      warps_stay_whole(module, target.warp_size)) {
    runner.run<lower_to_native_exchanges>(target.warp_size);
    runner.run<split_ballots>(target.warp_size);
  } else {
    runner.run<lower_exchanges>(target.warp_size);
  }
  if (target.quirks.cuts_loops && threads_in(kernel.group) % widest_software_vector != 0) {
    make_barriers_uniform_for_spare_lanes(runner);
  } else {
    make_barriers_visibly_uniform(runner);
  }
}

/// Fills in all of `code` that does not come from printing.
FlatAddresses lower_for_wgsl(Runner& runner, Kernel& kernel, const Target& target, Code& code) {
  const targets::Wishlist wishes(kernel.steady, code.wishes);
  targets::Gpu gpu = target.gpu;
  const shader::Language language{true, longest_array, target.quirks};
  const bool unrolls = target.needs_unrolling && !target.quirks.cuts_loops;
  const std::uint32_t groups_offset =
      shader::shader_header_offset(kernel.header_offset) + offsetof(shader::ShaderHeader, groups);

  shader::start_lowering(runner, kernel, language);
  if (!target.quirks.alters_fma && !may_gain_float_constants(runner.module)) {
    targets::fold_steady_integers(runner, kernel, wishes, /*fuses=*/true);
  }
  if (unrolls && runner.run<unroll_larger_loops>()) clean_up(runner);
  runner.run<split_wide_atomics>();
  runner.run<lower_prints>(kernel.header_offset);
  runner.run<lower_traps>(kernel.header_offset);
  if (kernel.over_groups) lower_cooperation(runner, kernel, target);
  // After cooperation, which may add a loop.
  if (target.quirks.cuts_loops) targets::watch_for_cut_loops(runner, kernel, gpu);
  targets::lower_to_threads(runner, kernel, gpu, code);
  const int rank = code.tiling.extent ? std::max(kernel.rank, 2) : kernel.rank;
  runner.run<lower_to_folded_grid>(code.tiling.group, rank, groups_offset);
  // After the last pass that adds a pointer.
  const FlatAddresses addresses =
      runner.run<lower_to_flat_addresses>(shader::buffer_starts_offset(kernel.header_offset));
  runner.run<expand_atomics>(NativeAtomics{.float_add = false, .signed_extremes = false});
  runner.run<lower_to_words>();
  runner.run<lower_fences>();
  shader::finish_lowering(runner, kernel, language);
  if (unrolls) runner.run<unroll_partially>();  // Once loops have their real size.
  runner.run<narrow_barriers>();
  runner.run<retry_weak_exchanges>();
  lower_far_jumps(runner);
  return addresses;
}

void check_shared_memory(const ir::Module& module, const Kernel& kernel,
                         const shader::MemoryLayout& layout, const Target& target) {
  constexpr std::uint64_t granule = 16;  // What each variable's size is rounded up to.
  const bool has_common_word = module.functions[module.entry].contains(ir::Op::group_uniform);
  std::uint64_t shared_bytes = has_common_word ? granule : 0;
  for (const ir::VariableId id : module.variables.handles()) {
    const ir::Variable& variable = module.variables[id];
    if (!layout.uses[id].is_accessed) continue;
    if (variable.space == ir::Space::shared) shared_bytes += round_up(variable.size, granule);
  }
  if (shared_bytes <= target.shared_bytes) return;
  throw UnsupportedFeature(format(
      "kernel '{}' needs {} bytes of shared memory with what its barriers and warp operations "
      "take, and this device has {}. Use less of it, or smaller groups.",
      kernel.name, shared_bytes, target.shared_bytes));
}

}  // namespace

Code compile(Runner& runner, Kernel kernel, const Target& target) {
  Code code{{kernel.name}, {}};
  const FlatAddresses addresses = lower_for_wgsl(runner, kernel, target, code);
  runner.require("print_wgsl", {no_launch_index, no_warp_barriers, memory_as_words, relaxed_atomics,
                                no_f64, no_i64, no_awkward_constants, near_jumps});
  const ir::Module& module = runner.module;
  const shader::MemoryLayout layout(module, kernel.name, addresses);
  check_shared_memory(module, kernel, layout, target);
  code.source = print_wgsl(module, layout, threads_in(code.tiling.group), target);
  code.sites = targets::sites_of(module);
  code.plan = layout.plan;
  return code;
}

std::array<std::uint32_t, 3> fold_grid(const std::array<std::uint32_t, 3>& groups) {
  return folded(groups);
}

}  // namespace kiln::webgpu
